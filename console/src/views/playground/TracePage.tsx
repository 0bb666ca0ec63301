import { Link, useParams } from "react-router";

import { useReplay, useTrace } from "@/api/retrieval";
import { Page } from "@/components/Layout";
import { Empty, Loaded } from "@/components/States";
import { Muted, Time } from "@/components/Text";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { useCan } from "@/state/session";

import { TraceView } from "./TraceView";

export default function TracePage() {
  const { id = "" } = useParams();
  const trace = useTrace(id).data;
  return (
    <Page
      title="Trace"
      about={
        trace && (
          <>
            <q className="verbatim line-clamp-3 text-foreground">{trace.query}</q>
            <Time at={trace.created_at} />
          </>
        )
      }
      actions={
        trace && (
          <Button asChild>
            <Link
              to={`/playground?${new URLSearchParams({ q: trace.query, mode: trace.mode, budget: String(trace.token_budget ?? "1000") })}`}
            >
              Ask again
            </Link>
          </Button>
        )
      }
    >
      <TraceView queryId={id}>{useCan("admin") && <Told id={id} />}</TraceView>
    </Page>
  );
}

const Told = ({ id }: { id: string }) => (
  <Card flush title="What they said at the time">
    <Loaded query={useReplay(id)}>
      {({ memories }) =>
        memories.length ? (
          <ol className="divide-y">
            {memories.map((told) => (
              <li key={told.id} className="px-4 py-3">
                <Muted>Version {told.version}</Muted>
                <p className="verbatim line-clamp-6">
                  {told.content ?? "It has since been purged or erased."}
                </p>
              </li>
            ))}
          </ol>
        ) : (
          <Empty title="It returned nothing" />
        )
      }
    </Loaded>
  </Card>
);
