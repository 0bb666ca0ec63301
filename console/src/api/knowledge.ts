import { useQuery } from "@tanstack/react-query";

import { useNamespace } from "@/state/session";

import { api, type QueryOf, read } from "./client";
import { useAction, usePaged } from "./hooks";

export function useFacts(filters: QueryOf<"fact.list">) {
  const query = { ...filters, namespace: useNamespace() };
  return usePaged(["facts", query], (page) =>
    read(api.GET("/v1/facts", { params: { query: { ...query, ...page } } })),
  );
}

export function useInvalidate() {
  const restore = useAction(
    (id: string) => read(api.POST("/v1/facts/{id}/restore", { params: { path: { id } } })),
    "Undone.",
  );
  return useAction(
    ({ id, never_true }: { id: string; never_true: boolean }) =>
      read(api.POST("/v1/facts/{id}/invalidate", { params: { path: { id } }, body: { never_true } })),
    ({ id }) => ({ text: "The fact no longer holds.", undo: () => restore.mutate(id) }),
  );
}

export function useEntities() {
  const namespace = useNamespace();
  return usePaged(["entities", namespace], (page) =>
    read(api.GET("/v1/entities", { params: { query: { namespace, ...page } } })),
  );
}

export function useDrafts() {
  const namespace = useNamespace();
  return usePaged(["drafts", namespace], (page) =>
    read(api.GET("/v1/drafts", { params: { query: { namespace, ...page } } })),
  );
}

export const useApprove = () =>
  useAction(
    ({ id, force }: { id: string; force: boolean }) =>
      read(api.POST("/v1/drafts/{id}/approve", { params: { path: { id } }, body: { force } })),
    "Approved.",
  );
export const useReject = () =>
  useAction(
    ({ id, reason }: { id: string; reason: string }) =>
      read(api.POST("/v1/drafts/{id}/reject", { params: { path: { id } }, body: { reason } })),
    "Rejected.",
  );

export function useContradictions() {
  const namespace = useNamespace();
  return usePaged(["contradictions", namespace], (page) =>
    read(api.GET("/v1/contradictions", { params: { query: { namespace, ...page } } })),
  );
}

export const useResolve = () =>
  useAction(
    ({ id, keep }: { id: string; keep: string }) =>
      read(api.POST("/v1/contradictions/{id}/resolve", { params: { path: { id } }, body: { keep } })),
    "Resolved.",
  );

export function useGraph(filters: QueryOf<"graph.get">) {
  const query = { ...filters, namespace: useNamespace() };
  return useQuery({
    queryKey: ["graph", query],
    queryFn: () => read(api.GET("/v1/graph", { params: { query } })),
    refetchOnWindowFocus: false,
  });
}
