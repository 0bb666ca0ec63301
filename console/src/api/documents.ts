import { useQuery } from "@tanstack/react-query";

import { useNamespace } from "@/state/session";

import { api, read } from "./client";
import { usePaged } from "./hooks";

export function useDocuments() {
  const namespace = useNamespace();
  return usePaged(["documents", namespace], (page) =>
    read(api.GET("/v1/documents", { params: { query: { namespace, ...page } } })),
  );
}

export function useDocument(project: string, path: string, version?: number) {
  const query = { namespace: useNamespace(), project: project || undefined, version };
  return useQuery({
    queryKey: ["document", path, query],
    queryFn: () => read(api.GET("/v1/documents/{path}", { params: { path: { path }, query } })),
  });
}
