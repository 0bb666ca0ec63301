import type { Memory } from "@/api/client";
import { useMemories, useNeighbours, useProvenance, useVersions } from "@/api/memories";
import { DataTable } from "@/components/DataTable";
import { Empty, Listed, Loaded } from "@/components/States";
import { Code, Diff, MemoryLink, Muted, TextLink, Time } from "@/components/Text";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { actor, words } from "@/lib/format";
import { useCan } from "@/state/session";

export const Versions = ({ id }: { id: string }) => (
  <Listed query={useVersions(id)} empty={<Empty title="No versions" />}>
    {(versions) =>
      versions.map((version, at) => {
        const before = versions[at + 1] ?? version;
        const changed = [
          String(before.tags) !== String(version.tags) && `tags: ${version.tags.join(", ") || "none"}`,
          before.pinned !== version.pinned && (version.pinned ? "pinned" : "unpinned"),
          before.importance_score !== version.importance_score && `importance: ${version.importance_score}`,
        ].filter((each) => each !== false);
        return (
          <Card
            key={version.version}
            title={`Version ${version.version}`}
            actions={
              <>
                <Muted>{actor(version.edited_by)}</Muted>
                <Time at={version.edited_at} />
              </>
            }
          >
            {changed.length > 0 && (
              <p className="flex flex-wrap gap-1">
                {changed.map((each) => (
                  <Badge key={each}>{each}</Badge>
                ))}
              </p>
            )}
            <Diff before={before.content} after={version.content} />
          </Card>
        );
      })
    }
  </Listed>
);

export const Provenance = ({ id }: { id: string }) => (
  <Loaded query={useProvenance(id, useCan("admin"))}>
    {({ chain, events, truncated }) => (
      <>
        <Card flush title={truncated ? "What it was made from (the first part)" : "What it was made from"}>
          <DataTable
            items={chain}
            idOf={(step) => `${step.id} ${step.of}`}
            columns={[
              { name: "Step", cell: ({ relation }) => <Badge>{words(relation ?? "this memory")}</Badge> },
              {
                name: "Memory",
                isMain: true,
                cell: (step) =>
                  step.deleted_because ? (
                    <Muted>
                      {step.content} (deleted: {step.deleted_because})
                    </Muted>
                  ) : (
                    <MemoryLink id={step.id} text={step.content ?? step.id} />
                  ),
              },
              { name: "Source", isExtra: true, cell: ({ source }) => <Muted>{source}</Muted> },
            ]}
          />
        </Card>
        {events.map((event) => (
          <Card
            key={event.id}
            title={`Raw event: ${event.source} ${event.event_type}`}
            actions={<Time at={event.received_at} />}
          >
            {event.payload ? (
              <Code label="The raw event">{JSON.stringify(event.payload, null, 2)}</Code>
            ) : (
              <Muted>Only an admin sees its payload.</Muted>
            )}
          </Card>
        ))}
      </>
    )}
  </Loaded>
);

export const Thread = ({ memory }: { memory: Memory }) => (
  <Card flush title={memory.thread}>
    <Listed
      query={useMemories({
        namespace: memory.namespace,
        thread: memory.thread ?? "",
        sort: "occurred_at",
        direction: "asc",
      })}
      empty={<Empty title="Nothing else is in this thread" />}
    >
      {(items) => (
        <DataTable
          items={items}
          idOf={({ id }) => id}
          columns={[
            {
              name: "Memory",
              isMain: true,
              cell: ({ id, content }) => (
                <div className={id === memory.id ? "font-medium" : ""}>
                  <MemoryLink id={id} text={content} />
                </div>
              ),
            },
            { name: "When", isExtra: true, cell: ({ occurred_at }) => <Time at={occurred_at} /> },
          ]}
        />
      )}
    </Listed>
  </Card>
);

export const Links = ({ memory }: { memory: Memory }) => (
  <Card
    flush
    title="Links"
    actions={<TextLink to={`/graph?around=${memory.id}`}>See them in the graph</TextLink>}
  >
    <Loaded query={useNeighbours(memory)}>
      {({ nodes, edges }) => {
        const links = edges
          .filter(({ source, target }) => [source, target].includes(memory.id))
          .map(({ source, relation, target }) =>
            source === memory.id
              ? { id: target, relation: `${words(relation)} →` }
              : { id: source, relation: `← ${words(relation)}` },
          );
        return links.length ? (
          <DataTable
            items={links}
            idOf={({ id, relation }) => id + relation}
            columns={[
              { name: "Relation", cell: ({ relation }) => <Badge>{relation}</Badge> },
              {
                name: "Memory",
                isMain: true,
                cell: ({ id }) => (
                  <MemoryLink id={id} text={nodes.find((node) => node.id === id)?.label ?? id} />
                ),
              },
            ]}
          />
        ) : (
          <Empty title="Nothing links to this" />
        );
      }}
    </Loaded>
  </Card>
);
