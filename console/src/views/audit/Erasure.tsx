import { useState } from "react";

import {
  type Erasure as Request,
  type Previewed,
  useErase,
  useErasurePreview,
  useReceipts,
} from "@/api/audit";
import { DataTable } from "@/components/DataTable";
import { Empty, Failure, Listed } from "@/components/States";
import { Muted, Time } from "@/components/Text";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Input } from "@/components/ui/fields";
import { matchedNothing } from "@/lib/erasure";
import { count, listOf, words } from "@/lib/format";
import { submitted } from "@/lib/forms";
import { useUrlState } from "@/state/url";

import { Outcome, Save } from "./ErasureOutcome";
import { Preview } from "./ErasurePreview";

export function Erasure() {
  const [{ memory }] = useUrlState({ memory: "" });
  const [preview, erase] = [useErasurePreview(), useErase()];
  // It stays on screen, disabled, while a choice of accounts is previewed.
  const [before, setBefore] = useState<Previewed>();
  const shown = preview.isPending ? before : preview.data;
  const isBusy = preview.isPending || erase.isPending;
  function show(request: Request, meanwhile?: Previewed) {
    setBefore(meanwhile);
    erase.reset();
    preview.mutate(request);
  }
  const ask = (field: (name: string) => string) =>
    show({
      memory_ids: listOf(field("ids")),
      user_id: field("user") || undefined,
      actor: field("actor") || undefined,
      legal_basis: field("basis"),
    });
  return (
    <>
      <div className="grid items-start gap-4 lg:grid-cols-2">
        <Card title="Erase for good">
          {/* A change withdraws the preview, so that what is erased is what was shown. */}
          <form onSubmit={submitted(ask)} onChange={preview.reset}>
            <fieldset disabled={erase.isPending} className="min-w-0 space-y-3">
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
              <Button type="submit" disabled={isBusy}>
                Preview
              </Button>
            </fieldset>
          </form>
        </Card>
        {erase.data ? (
          <Outcome {...erase.data} />
        ) : (
          <Card title="What would go">
            {shown && erase.error ? (
              <Failure error={erase.error} retry={() => show(shown.request)} />
            ) : shown ? (
              <fieldset disabled={isBusy} className="min-w-0 space-y-3">
                <Preview
                  previewed={shown}
                  onChoose={(request) => show(request, shown)}
                  onErase={() => erase.mutate(shown)}
                />
                {erase.isPending && <p>Erasing…</p>}
              </fieldset>
            ) : preview.error && preview.variables.leave_out?.length ? (
              <Empty title="That choice gave no preview">
                Preview again to start over with every account.
              </Empty>
            ) : (
              <Empty title="Preview it first">Nothing is erased until you confirm.</Empty>
            )}
          </Card>
        )}
      </div>
      <Receipts />
    </>
  );
}

const Receipts = () => (
  <Card flush title="Receipts">
    <Listed query={useReceipts()} empty={<Empty title="Nothing has been erased" />}>
      {(receipts) => (
        <DataTable
          items={receipts}
          idOf={({ id }) => id}
          columns={[
            {
              name: "Legal basis",
              isMain: true,
              cell: ({ legal_basis, complete, counts, unreached }) => (
                <>
                  <p className="verbatim">{legal_basis}</p>
                  <p className="flex flex-wrap items-center gap-x-2">
                    {!complete ? (
                      <Badge tone="warning">incomplete</Badge>
                    ) : matchedNothing(counts) ? (
                      <Badge>nothing matched</Badge>
                    ) : (
                      <Badge tone="success">complete</Badge>
                    )}
                    {unreached.length > 0 && (
                      <Muted>Not reached: {unreached.map(({ what }) => words(what)).join(", ")}</Muted>
                    )}
                  </p>
                </>
              ),
            },
            { name: "Memories", isExtra: true, cell: ({ counts }) => count(counts.memories) },
            { name: "When", isExtra: true, cell: ({ erased_at }) => <Time at={erased_at} /> },
            { name: "Actions", cell: (each) => <Save receipt={each} /> },
          ]}
        />
      )}
    </Listed>
  </Card>
);
