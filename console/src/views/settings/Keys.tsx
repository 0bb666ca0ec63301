import { useIssueKey, useKeys, useRevokeKey } from "@/api/workspace";
import { DataTable } from "@/components/DataTable";
import { Empty, Listed } from "@/components/States";
import { Code, Muted, Time } from "@/components/Text";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Confirm } from "@/components/ui/dialog";
import { Input, Select } from "@/components/ui/fields";
import { submitted } from "@/lib/forms";
import { type Role, ROLES } from "@/lib/roles";

export function Keys() {
  const [issue, revoke] = [useIssueKey(), useRevokeKey()];
  return (
    <>
      <form
        className="flex flex-wrap items-end gap-2"
        onSubmit={submitted((field) =>
          issue.mutate({
            name: field("name"),
            role: field("role") as Role,
            namespace: field("namespace") || undefined,
            expires_at: field("expires") || undefined,
          }),
        )}
      >
        <Input label="Name" name="name" required placeholder="support-bot" className="grow" />
        <Select label="Role" name="role" options={ROLES} defaultValue="writer" className="w-28" />
        <Input label="Only in the namespace" name="namespace" placeholder="any" />
        <Input label="Expires" name="expires" type="date" />
        <Button type="submit" variant="default" disabled={issue.isPending}>
          Issue a key
        </Button>
      </form>
      {issue.data && (
        <Card
          title="Copy it now: it is not shown again"
          actions={
            <Button size="sm" onClick={issue.reset}>
              Done
            </Button>
          }
        >
          <Code label="The new key">{issue.data.key}</Code>
        </Card>
      )}
      <Card flush>
        <Listed query={useKeys()} empty={<Empty title="No keys" />}>
          {(keys) => (
            <DataTable
              items={keys}
              idOf={({ id }) => id}
              columns={[
                {
                  name: "Key",
                  isMain: true,
                  cell: (key) => (
                    <>
                      <p className="font-medium">{key.name}</p>
                      <Muted>
                        {[`${key.prefix}…`, key.namespace, key.agent_id, key.user_id]
                          .filter(Boolean)
                          .join(" · ")}
                      </Muted>
                    </>
                  ),
                },
                { name: "Role", cell: ({ role }) => <Badge>{role}</Badge> },
                {
                  name: "Last used",
                  isExtra: true,
                  cell: ({ last_used_at }) =>
                    last_used_at ? <Time at={last_used_at} /> : <Muted>never</Muted>,
                },
                {
                  name: "Actions",
                  cell: ({ id, name, revoked }) =>
                    revoked ? (
                      <Badge tone="destructive">revoked</Badge>
                    ) : (
                      <Confirm action="Revoke" title={`Revoke ${name}?`} onConfirm={() => revoke.mutate(id)}>
                        Whatever uses it is refused at once.
                      </Confirm>
                    ),
                },
              ]}
            />
          )}
        </Listed>
      </Card>
    </>
  );
}
