import { useQuery } from "@tanstack/react-query";

import { useNamespace } from "@/state/session";

import { api, type BodyOf, ME, read } from "./client";
import { useAction } from "./hooks";

export function useRetrieval(asked: BodyOf<"retrieval.retrieve">) {
  const body = { ...asked, namespace: useNamespace(), record_access: false };
  return useQuery({
    queryKey: ["retrieval", body],
    queryFn: () => read(api.POST("/v1/retrieve", { body })),
    enabled: asked.query !== "",
    meta: { isKept: true },
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
}

export const useTrace = (query_id: string, purpose?: string) =>
  useQuery({
    queryKey: ["trace", query_id],
    queryFn: () =>
      read(
        api.GET("/v1/retrieve/trace/{query_id}", {
          params: { path: { query_id }, query: { include_content: true, purpose } },
        }),
      ),
  });

export const useReplay = (id: string) =>
  useQuery({
    queryKey: ["replay", id],
    queryFn: () =>
      read(api.GET("/v1/workspaces/{workspace_id}/audit/replay/{id}", { params: { path: { ...ME, id } } })),
  });

export const useRate = (id: string, query_id: string) =>
  useAction((rating: number) =>
    read(api.POST("/v1/memory/{id}/feedback", { params: { path: { id } }, body: { query_id, rating } })),
  );
