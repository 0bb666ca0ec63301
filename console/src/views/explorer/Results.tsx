import { Pin } from "lucide-react";
import { type ReactNode, useState } from "react";

import type { Memory } from "@/api/client";
import { type BulkAction, useBulk } from "@/api/memories";
import { DataTable } from "@/components/DataTable";
import { KindBadge, MemoryLink, Muted, Time } from "@/components/Text";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { count } from "@/lib/format";
import { useCan } from "@/state/session";

type Row = Memory & { score?: number; excerpt?: string };

const ACTIONS: [BulkAction, string][] = [
  ["pin", "Pin"],
  ["unpin", "Unpin"],
  ["delete", "Delete"],
];
const MOST_AT_ONCE = 500;

export function Results({ items, query, children }: { items: Row[]; query: string; children?: ReactNode }) {
  const selection = useState<Record<string, boolean>>({});
  const [selected, setSelected] = selection;
  const bulk = useBulk();
  const canWrite = useCan("writer");
  const ids = items.map(({ id }) => id).filter((id) => selected[id]);
  const marked = query
    .split(/[^\p{L}\p{N}_#-]+/u)
    .filter((word) => word.length > 3)
    .slice(0, 20);
  const buttons = ACTIONS.map(([action, name]) => (
    <Button
      key={action}
      size="sm"
      disabled={bulk.isPending || ids.length > MOST_AT_ONCE}
      onClick={() => bulk.mutate({ action, ids }, { onSuccess: () => setSelected({}) })}
    >
      {name}
    </Button>
  ));
  return (
    <Card
      flush
      title={
        ids.length
          ? `${count(ids.length)} selected${ids.length > MOST_AT_ONCE ? `, and ${MOST_AT_ONCE} is the most` : ""}`
          : `${count(items.length)} shown`
      }
      actions={ids.length ? buttons : children}
    >
      <DataTable
        items={items}
        idOf={({ id }) => id}
        selection={canWrite ? selection : undefined}
        columns={[
          query !== "" && {
            name: "Score",
            cell: ({ score }) => <span className="font-medium tabular-nums">{score?.toFixed(2)}</span>,
          },
          {
            name: "Memory",
            isMain: true,
            cell: (memory) => (
              <div className="flex items-center gap-2">
                {memory.pinned && (
                  <Pin role="img" aria-label="Pinned" className="size-3.5 shrink-0 text-primary" />
                )}
                <MemoryLink id={memory.id} text={memory.excerpt ?? memory.content} marked={marked} />
              </div>
            ),
          },
          {
            name: "Tags",
            isExtra: true,
            cell: ({ tags }) => (
              <div className="flex max-w-60 gap-1">
                {tags.slice(0, 2).map((tag) => (
                  <Badge key={tag} className="block">
                    {tag}
                  </Badge>
                ))}
              </div>
            ),
          },
          { name: "Kind", isExtra: true, cell: (memory) => <KindBadge of={memory} /> },
          { name: "Source", isExtra: true, cell: ({ source }) => <Muted>{source}</Muted> },
          { name: "When", isExtra: true, cell: ({ occurred_at }) => <Time at={occurred_at} /> },
        ]}
      />
    </Card>
  );
}
