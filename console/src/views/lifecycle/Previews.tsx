import type { Schemas } from "@/api/client";
import { useDecayPreview, usePromotionPreview } from "@/api/lifecycle";
import { useConfigure } from "@/api/workspace";
import { DataTable } from "@/components/DataTable";
import { Figures, Filters } from "@/components/Layout";
import { Empty, Loaded } from "@/components/States";
import { MemoryLink, Muted } from "@/components/Text";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Input } from "@/components/ui/fields";
import { count } from "@/lib/format";
import { useUrlState } from "@/state/url";

type Config = Schemas["WorkspaceConfig"];

export function Pruning({ config }: { config: Config }) {
  const [state, change] = useUrlState({
    half_life: String(config.decay_half_life_days),
    threshold: String(config.pruning_threshold),
    at: "",
  });
  const tried = { decay_half_life_days: Number(state.half_life), pruning_threshold: Number(state.threshold) };
  return (
    <>
      <Filters values={state} onChange={change}>
        <Input label="Half-life, in days" name="half_life" type="number" min={1} max={3650} step="any" />
        <Input label="Prune below" name="threshold" type="number" min={0.01} max={0.5} step="any" />
        <Input label="On the day" name="at" type="date" />
        <Button type="submit">Preview</Button>
        <Save tried={tried} config={config} />
      </Filters>
      <Loaded query={useDecayPreview({ config: tried, at: state.at || undefined })}>
        {({ pruned, expired, purged, would_prune }) => (
          <>
            <Figures
              figures={{
                "Would be pruned": count(pruned),
                "Would expire": count(expired),
                "Would be purged": count(purged),
              }}
            />
            <Card flush>
              {would_prune.length ? (
                <DataTable
                  items={would_prune}
                  idOf={({ id }) => id}
                  columns={[
                    {
                      name: "Memory",
                      isMain: true,
                      cell: ({ id, content }) => <MemoryLink id={id} text={content} />,
                    },
                    { name: "Namespace", isExtra: true, cell: ({ namespace }) => <Muted>{namespace}</Muted> },
                    { name: "Score then", cell: ({ decay_score }) => decay_score.toFixed(3) },
                  ]}
                />
              ) : (
                <Empty title="Nothing would be pruned">Try a later day, or a shorter half-life.</Empty>
              )}
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}

export function Promotion({ config }: { config: Config }) {
  const [state, change] = useUrlState({
    importance: String(config.promotion_threshold),
    uses: String(config.access_count_trigger),
    likeness: String(config.dedup_cosine_threshold),
  });
  const tried = {
    promotion_threshold: Number(state.importance),
    access_count_trigger: Number(state.uses),
    dedup_cosine_threshold: Number(state.likeness),
  };
  return (
    <>
      <Filters values={state} onChange={change}>
        <Input label="Least importance" name="importance" type="number" min={0} max={1} step="any" />
        <Input label="Least uses" name="uses" type="number" min={1} />
        <Input label="Likeness to merge" name="likeness" type="number" min={0} max={1} step="any" />
        <Button type="submit">Preview</Button>
        <Save tried={tried} config={config} />
      </Filters>
      <Loaded query={usePromotionPreview({ config: tried })}>
        {({ by_use, by_clustering, would_promote, partial }) => (
          <>
            <Figures
              figures={{
                "Would be promoted by use": count(by_use),
                "Clusters that would merge": `${count(by_clustering)}${partial ? " or more" : ""}`,
              }}
            />
            <Card flush>
              {would_promote.length ? (
                <DataTable
                  items={would_promote}
                  idOf={({ source_ids }) => String(source_ids)}
                  columns={[
                    {
                      name: "Memory",
                      isMain: true,
                      cell: ({ source_ids, content }) => (
                        <MemoryLink id={source_ids[0] ?? ""} text={content} />
                      ),
                    },
                    {
                      name: "Why",
                      cell: ({ source_ids }) => (
                        <Badge>{source_ids.length > 1 ? `${source_ids.length} alike` : "often used"}</Badge>
                      ),
                    },
                  ]}
                />
              ) : (
                <Empty title="Nothing would be promoted">Try a lower importance.</Empty>
              )}
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}

/** Saves what was previewed, and not what has been typed since. */
function Save({ tried, config }: { tried: Partial<Config>; config: Config }) {
  const configure = useConfigure();
  const isSaved = Object.entries(tried).every(([name, value]) => config[name as keyof Config] === value);
  return (
    <Button
      variant="default"
      disabled={isSaved || configure.isPending}
      onClick={() => configure.mutate(tried)}
    >
      Save these
    </Button>
  );
}
