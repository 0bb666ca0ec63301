import { Pencil, Pin, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate, useParams } from "react-router";

import type { Memory } from "@/api/client";
import { useInvalidate } from "@/api/knowledge";
import { useBulk, useEdit, useMemory } from "@/api/memories";
import { Details, Page } from "@/components/Layout";
import { Loaded } from "@/components/States";
import { KindBadge, OutsideLink, TextLink } from "@/components/Text";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Input, Textarea } from "@/components/ui/fields";
import { Tabs } from "@/components/ui/tabs";
import { listOf, moment } from "@/lib/format";
import { submitted } from "@/lib/forms";
import { isPlain } from "@/lib/layers";
import { useCan } from "@/state/session";

import { DecayCurve } from "./DecayCurve";
import { Links, Provenance, Thread, Versions } from "./Panels";

export default function MemoryPage() {
  const { id = "" } = useParams();
  const query = useMemory(id);
  return (
    <Page
      title="Memory"
      about={<code className="text-xs wrap-anywhere">{id}</code>}
      actions={query.data && !query.error && <Actions memory={query.data} />}
    >
      <Loaded query={query}>
        {(memory) => (
          <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,1fr)_21rem]">
            <div className="min-w-0 space-y-4">
              <Content memory={memory} />
              <Tabs
                panels={{
                  Versions: <Versions id={id} />,
                  Provenance: <Provenance id={id} />,
                  Thread: memory.thread && <Thread memory={memory} />,
                  Links: memory.status === "approved" && <Links memory={memory} />,
                }}
              />
            </div>
            <div className="min-w-0 space-y-4">
              <Card title="Details">
                <About memory={memory} />
              </Card>
              <Card title="Decay">
                <DecayCurve memory={memory} />
              </Card>
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Actions({ memory }: { memory: Memory }) {
  const [bulk, invalidate, navigate] = [useBulk(), useInvalidate(), useNavigate()];
  const [canWrite, isAdmin] = [useCan("writer"), useCan("admin")];
  const { id, kind, pinned, metadata } = memory;
  return (
    <>
      {kind === "chunk" && (
        <Button asChild>
          <Link
            to={`/documents?${new URLSearchParams({ project: String(metadata.project), path: String(metadata.path) })}`}
          >
            Open its document
          </Link>
        </Button>
      )}
      {canWrite && kind === "fact" && memory.status === "approved" && (
        <>
          <Button onClick={() => invalidate.mutate({ id, never_true: false })}>No longer true</Button>
          <Button onClick={() => invalidate.mutate({ id, never_true: true })}>Never true</Button>
        </>
      )}
      {canWrite && isPlain(memory) && (
        <Button onClick={() => bulk.mutate({ action: pinned ? "unpin" : "pin", ids: [id] })}>
          <Pin />
          {pinned ? "Unpin" : "Pin"}
        </Button>
      )}
      {canWrite && kind !== "fact" && kind !== "chunk" && (
        <Button
          onClick={() => {
            bulk.mutate({ action: "delete", ids: [id] });
            void navigate("/explorer");
          }}
        >
          <Trash2 />
          Delete
        </Button>
      )}
      {isAdmin && (
        <Button asChild className="text-destructive">
          <Link to={`/audit?tab=erasure&memory=${id}`}>Erase…</Link>
        </Button>
      )}
    </>
  );
}

function Content({ memory }: { memory: Memory }) {
  const [edited, setEdited] = useState<Memory>();
  const canEdit = useCan("writer") && isPlain(memory);
  const title = (
    <span className="flex flex-wrap items-center gap-1.5">
      <KindBadge of={memory} />
      {memory.status !== "approved" && <Badge tone="warning">{memory.status}</Badge>}
      {memory.governance?.legal_hold && <Badge tone="warning">legal hold</Badge>}
      {memory.tags.map((tag) => (
        <Link key={tag} to={`/explorer?${new URLSearchParams({ tags: tag })}`}>
          <Badge>#{tag}</Badge>
        </Link>
      ))}
    </span>
  );
  return (
    <Card
      title={title}
      actions={
        canEdit &&
        !edited && (
          <Button size="sm" onClick={() => setEdited(memory)}>
            <Pencil />
            Edit
          </Button>
        )
      }
    >
      {memory.superseded_by && (
        <p className="rounded-md bg-muted px-3 py-2">
          This was replaced by <TextLink to={`/memory/${memory.superseded_by}`}>a later memory</TextLink>.
        </p>
      )}
      {edited ? (
        <Editor memory={edited} onDone={() => setEdited(undefined)} />
      ) : (
        <p className="verbatim text-[15px] leading-relaxed">{memory.content}</p>
      )}
    </Card>
  );
}

function Editor({ memory, onDone }: { memory: Memory; onDone: () => void }) {
  const edit = useEdit(memory.id);
  function save(field: (name: string) => string) {
    // Only a changed importance is sent, since setting it stops the memory from fading.
    const importance = Number(field("importance"));
    const changes = {
      content: field("content"),
      tags: listOf(field("tags")),
      ...(importance !== memory.importance_score && { importance_score: importance }),
    };
    edit.mutate({ ...changes, version: memory.version }, { onSuccess: onDone });
  }
  return (
    <form className="space-y-3" onSubmit={submitted(save)}>
      <Textarea label="Text" name="content" rows={8} defaultValue={memory.content} required autoFocus />
      <div className="flex gap-3">
        <Input
          label="Tags, with commas between"
          name="tags"
          defaultValue={memory.tags.join(", ")}
          className="flex-1"
        />
        <Input
          label="Importance"
          name="importance"
          type="number"
          min={0}
          max={1}
          step="any"
          required
          defaultValue={memory.importance_score}
          className="w-24"
        />
      </div>
      <div className="flex justify-end gap-2">
        <Button onClick={onDone}>Cancel</Button>
        <Button type="submit" variant="default" disabled={edit.isPending}>
          Save
        </Button>
      </div>
    </form>
  );
}

const About = ({ memory }: { memory: Memory }) => (
  <Details
    details={{
      namespace: memory.namespace,
      type: memory.memory_type,
      source: memory.source,
      by: memory.actor,
      link: memory.url && <OutsideLink url={memory.url} />,
      user: memory.scope.user_id,
      agent: memory.scope.agent_id,
      repository: memory.scope.repo,
      happened: moment(memory.occurred_at),
      stored: moment(memory.created_at),
      expires: memory.expires_at && moment(memory.expires_at),
      importance: memory.importance_score.toFixed(2),
      uses: memory.access_count,
      tokens: memory.token_count,
      purposes: memory.governance?.purposes?.join(", "),
      "data class": memory.governance?.data_class,
      asset: memory.verification_status,
      mentions: memory.entities
        .slice(0, 12)
        .map(({ value }) => value)
        .join(", "),
    }}
  />
);
