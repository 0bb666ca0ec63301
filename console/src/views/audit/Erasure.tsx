import { type Receipt, useErase, useErasurePreview, useReceipts } from "@/api/audit";
import { DataTable } from "@/components/DataTable";
import { Details } from "@/components/Layout";
import { Empty, Failure, Listed } from "@/components/States";
import { MemoryLink, Time } from "@/components/Text";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Confirm } from "@/components/ui/dialog";
import { Input } from "@/components/ui/fields";
import { download } from "@/lib/download";
import { count, counted, listOf, words } from "@/lib/format";
import { submitted } from "@/lib/forms";
import { useUrlState } from "@/state/url";

export function Erasure() {
  const [{ memory }] = useUrlState({ memory: "" });
  const [preview, erase] = [useErasurePreview(), useErase()];
  function ask(field: (name: string) => string) {
    erase.reset();
    preview.mutate({
      memory_ids: listOf(field("ids")),
      user_id: field("user") || undefined,
      actor: field("actor") || undefined,
      legal_basis: field("basis"),
    });
  }
  const receipt = erase.data?.at(-1);
  return (
    <>
      <div className="grid items-start gap-4 lg:grid-cols-2">
        <Card title="Erase for good">
          {/* A change withdraws the preview, so that what is erased is what was shown. */}
          <form className="space-y-3" onSubmit={submitted(ask)} onChange={preview.reset}>
            <Input label="Memory ids, with commas between" name="ids" defaultValue={memory} />
            <Input label="A user's id" name="user" />
            <Input label="A person" name="actor" hint="Any of their names, addresses or account ids." />
            <Input
              label="Legal basis"
              name="basis"
              required
              placeholder="GDPR Art. 17"
              hint="It stays in the receipt, so it should name nobody."
            />
            {preview.error && <Failure error={preview.error} />}
            <Button type="submit" disabled={preview.isPending || erase.isPending}>
              Preview
            </Button>
          </form>
        </Card>
        {receipt ? (
          <Card title="Erased" actions={<Save receipt={receipt} />}>
            <Counts receipt={receipt} />
            {erase.data && erase.data.length > 1 && <p>This is the last of {erase.data.length} receipts.</p>}
            {receipt.continues_as_jobs && (
              <p className="text-muted-foreground">
                Jobs are finishing the rest. It is done when none is waiting.
              </p>
            )}
          </Card>
        ) : (
          <Card title="What would go">
            {preview.data ? (
              <Preview
                receipt={preview.data}
                isBusy={erase.isPending}
                onErase={() => erase.mutate(preview.variables)}
              />
            ) : (
              <Empty title="Preview it first">Nothing is erased until you confirm.</Empty>
            )}
          </Card>
        )}
      </div>
      <Card flush title="Receipts">
        <Listed query={useReceipts()} empty={<Empty title="Nothing has been erased" />}>
          {(receipts) => (
            <DataTable
              items={receipts}
              idOf={({ id }) => id}
              columns={[
                { name: "Legal basis", isMain: true, cell: ({ legal_basis }) => legal_basis },
                { name: "Memories", cell: ({ counts }) => count(counts.memories) },
                { name: "When", isExtra: true, cell: ({ erased_at }) => <Time at={erased_at} /> },
                { name: "Actions", cell: (each) => <Save receipt={each} /> },
              ]}
            />
          )}
        </Listed>
      </Card>
    </>
  );
}

const Preview = ({
  receipt,
  isBusy,
  onErase,
}: {
  receipt: Receipt;
  isBusy: boolean;
  onErase: () => void;
}) => (
  <>
    <Counts receipt={receipt} />
    {!receipt.complete && (
      <p className="text-muted-foreground">That is the first part. There is more, and all of it would go.</p>
    )}
    {receipt.also_known_as.length > 0 && (
      <p className="verbatim">Under these names: {receipt.also_known_as.join(", ")}</p>
    )}
    {receipt.blocked_by.length > 0 ? (
      <>
        <Failure
          error={
            new Error(
              `A legal hold on ${counted(receipt.blocked_by.length, "memory", "memories")} blocks this erasure.`,
            )
          }
        />
        {receipt.blocked_by.slice(0, 20).map((id) => (
          <MemoryLink key={id} id={id} text={id} />
        ))}
      </>
    ) : isBusy ? (
      <p>Erasing…</p>
    ) : (
      <Confirm action="Erase" title="Erase this for good?" onConfirm={onErase}>
        It cannot be undone, and no redelivery or import brings it back.
      </Confirm>
    )}
  </>
);

const Counts = ({ receipt: { counts } }: { receipt: Receipt }) => (
  <Details
    details={Object.fromEntries(
      Object.entries(counts)
        .filter(([name, value]) => value || name === "memories")
        .map(([name, value]) => [words(name), count(value)]),
    )}
  />
);

const Save = ({ receipt }: { receipt: Receipt }) => (
  <Button
    size="sm"
    onClick={() => download(`erasure-${receipt.id}.json`, [JSON.stringify(receipt, null, 2)])}
  >
    Save the receipt
  </Button>
);
