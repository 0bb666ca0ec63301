import { useQuery } from "@tanstack/react-query";

import { counted } from "@/lib/format";
import { useBoundUser, useNamespace } from "@/state/session";

import { api, type BodyOf, type Memory, type QueryOf, read } from "./client";
import { useAction, usePaged } from "./hooks";

export type BulkAction = BodyOf<"memory.bulk">["action"];

const OPPOSITE = { pin: "unpin", unpin: "pin", delete: "restore", restore: "delete" } as const;
const DONE = { pin: "Pinned", unpin: "Unpinned", delete: "Deleted", restore: "Restored" };

export function useMemories(filters: QueryOf<"memory.list">, enabled = true) {
  const query = { namespace: useNamespace(), ...filters };
  return usePaged(
    ["memories", query],
    (page) => read(api.GET("/v1/memory", { params: { query: { ...query, ...page } } })),
    enabled,
  );
}

export function useSearch(asked: BodyOf<"retrieval.search">) {
  // It covers the same users as the list does.
  const all_users = useBoundUser() === null;
  // Looking must not count as use, or it would keep a memory from fading.
  const body = { ...asked, namespace: useNamespace(), all_users, limit: 100, record_access: false };
  return useQuery({
    queryKey: ["search", body],
    queryFn: () => read(api.POST("/v1/memory/search", { body })),
    enabled: asked.query !== "",
  });
}

export const useMemory = (id: string) =>
  useQuery({
    queryKey: ["memory", id],
    queryFn: () =>
      read(api.GET("/v1/memory/{id}", { params: { path: { id }, query: { include_drafts: true } } })),
  });

export const useVersions = (id: string) =>
  usePaged(["versions", id], (page) =>
    read(
      api.GET("/v1/memory/{id}/history", {
        params: { path: { id }, query: { ...page, include_drafts: true } },
      }),
    ),
  );

export const useProvenance = (id: string, include_payloads: boolean) =>
  useQuery({
    queryKey: ["provenance", id],
    queryFn: () =>
      read(
        api.GET("/v1/memory/{id}/provenance", {
          params: { path: { id }, query: { include_drafts: true, include_payloads } },
        }),
      ),
  });

/** Its links, and the records at their other ends. */
export const useNeighbours = ({ id, namespace }: Memory) =>
  useQuery({
    queryKey: ["neighbours", id],
    queryFn: () =>
      read(
        api.GET("/v1/graph", {
          params: { query: { around: id, namespace, depth: 1, history: true, limit: 100 } },
        }),
      ),
  });

export const useRemember = () => {
  const namespace = useNamespace();
  return useAction(
    (content: string) => read(api.POST("/v1/memory", { body: { content, namespace, source: "console" } })),
    (stored) => ({ text: stored.status === "draft" ? "Proposed as a draft." : "Remembered." }),
  );
};

/** `version` is the one that the person was looking at, so that nobody's edit is overwritten. */
export const useEdit = (id: string) =>
  useAction(
    ({ version, ...body }: BodyOf<"memory.edit"> & { version: number }) =>
      read(
        api.PATCH("/v1/memory/{id}", {
          params: { path: { id }, header: { "If-Match": String(version) } },
          body,
        }),
      ),
    "Saved as a new version.",
  );

export function useBulk() {
  const send = (body: BodyOf<"memory.bulk">) => read(api.POST("/v1/memory/bulk", { body }));
  const undo = useAction(send, "Undone.");
  return useAction(send, ({ items }, { action }) => {
    const ids = items.filter((each) => each.outcome === "done").map((each) => each.id);
    const failures = items.flatMap((each) => each.error?.message ?? []);
    return {
      text: `${DONE[action]} ${counted(ids.length, "memory", "memories")}.${failures[0] ? ` ${failures.length} failed: ${failures[0]}` : ""}`,
      isError: failures.length > 0,
      undo: ids.length ? () => undo.mutate({ action: OPPOSITE[action], ids }) : undefined,
    };
  });
}
