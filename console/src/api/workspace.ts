import { useMutation, useQuery } from "@tanstack/react-query";

import { download } from "@/lib/download";
import { counted } from "@/lib/format";
import { useCan, useSession } from "@/state/session";

import { api, type BodyOf, ME, queries, read, type Schemas } from "./client";
import { useAction, usePaged } from "./hooks";

const params = { path: ME };
const REFRESH_MS = 15_000;

export const useSignIn = () =>
  useMutation({
    gcTime: 0,
    async mutationFn(key: string) {
      if (!/^[!-~]+$/.test(key)) throw new Error("That is not an API key.");
      const workspace = await read(
        api.GET("/v1/workspaces/{workspace_id}", { params, headers: { "X-API-Key": key } }),
      );
      queries.setQueryData(["workspace"], workspace);
      useSession.setState(({ namespace }) => ({
        key,
        role: workspace.key.role,
        namespace: workspace.key.namespace ?? namespace,
        user: workspace.key.user_id,
        notice: undefined,
      }));
    },
  });

export const useWorkspace = () =>
  useQuery({
    queryKey: ["workspace"],
    queryFn: () => read(api.GET("/v1/workspaces/{workspace_id}", { params })),
  });

export const useStats = () =>
  useQuery({
    queryKey: ["stats"],
    queryFn: () => read(api.GET("/v1/workspaces/{workspace_id}/stats", { params })),
    refetchInterval: REFRESH_MS,
  });

export const useHealth = () =>
  useQuery({
    queryKey: ["health"],
    async queryFn() {
      const answer = await api.GET("/health/ready");
      // A failing check comes with 503, and is still the answer.
      const body: unknown = answer.error;
      return body instanceof Object && "checks" in body
        ? (body as Schemas["Readiness"])
        : read(Promise.resolve(answer));
    },
    refetchInterval: REFRESH_MS,
  });

export const useConfigure = () =>
  useAction(
    (body: BodyOf<"workspace.configure">) =>
      read(api.PATCH("/v1/workspaces/{workspace_id}/config", { params, body })),
    "The settings are saved.",
  );

export const useKeys = () =>
  usePaged(["keys"], (query) =>
    read(api.GET("/v1/workspaces/{workspace_id}/keys", { params: { ...params, query } })),
  );
export const useIssueKey = () =>
  useAction((body: BodyOf<"key.create">) =>
    read(api.POST("/v1/workspaces/{workspace_id}/keys", { params, body })),
  );
export const useRevokeKey = () =>
  useAction(
    (key_id: string) =>
      read(
        api.DELETE("/v1/workspaces/{workspace_id}/keys/{key_id}", { params: { path: { ...ME, key_id } } }),
      ),
    "The key is revoked.",
  );

export const useNamespaces = () =>
  usePaged(["namespaces"], (page) =>
    read(api.GET("/v1/namespaces", { params: { query: { ...page, limit: 100 } } })),
  );
export const useCreateNamespace = () =>
  useAction(
    (body: BodyOf<"namespace.create">) => read(api.POST("/v1/namespaces", { body })),
    "The namespace is created.",
  );

const JOBS = " Jobs are finishing the rest.";
const records = (value: number) => counted(value, "record");

export function useDeleteNamespace() {
  const isAdmin = useCan("admin");
  const restore = useAction(
    (name: string) => read(api.POST("/v1/namespaces/{name}/restore", { params: { path: { name } } })),
    ({ name, restored, continues_as_jobs }) => ({
      text: `Restored ${name}, with ${records(restored)}.${continues_as_jobs ? JOBS : ""}`,
    }),
  );
  return useAction(
    async ({ name, force }: { name: string; force: boolean }) => {
      const reply = await read(
        api.DELETE("/v1/namespaces/{name}", { params: { path: { name }, query: { force } } }),
      );
      if (useSession.getState().namespace === name) useSession.setState({ namespace: "default" });
      return reply;
    },
    ({ name, deleted, documents, queued_events, continues_as_jobs }) => ({
      text: [
        `Deleted ${name}`,
        documents
          ? `, with ${counted(documents, "document")} and ${records(deleted)} in all.`
          : deleted
            ? `, with ${records(deleted)}.`
            : ".",
        queued_events ? ` ${counted(queued_events, "queued event")} will not be read.` : "",
        continues_as_jobs ? JOBS : "",
      ].join(""),
      undo: isAdmin ? () => restore.mutate(name) : undefined,
    }),
  );
}

export const useExport = () =>
  useAction(async (everything: boolean) => {
    const pages: Blob[] = [];
    let after: string | undefined;
    do {
      const query = { after, limit: 2000, include_drafts: everything, include_deleted: everything };
      const call = api.GET("/v1/workspaces/{workspace_id}/export", {
        params: { ...params, query },
        parseAs: "blob",
      });
      pages.push(await read(call));
      after = (await call).response.headers.get("X-Next-Cursor") ?? undefined;
    } while (after);
    download("memoryops.jsonl", pages);
  });
