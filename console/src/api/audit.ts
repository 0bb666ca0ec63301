import { useMutation, useQuery } from "@tanstack/react-query";

import { api, type BodyOf, ME, type QueryOf, read, type Schemas } from "./client";
import { useAction, usePaged } from "./hooks";

export type Erasure = BodyOf<"erasure.erase">;
export type Receipt = Schemas["memoryops__erasure__receipts__Receipt"];

export const useLog = (filters: QueryOf<"audit.list">) =>
  usePaged(["audit", filters], (page) =>
    read(
      api.GET("/v1/workspaces/{workspace_id}/audit", {
        params: { path: ME, query: { ...filters, ...page } },
      }),
    ),
  );

export const useHistory = (filters: QueryOf<"history.stats">) =>
  usePaged(["history", filters], (page) =>
    read(api.GET("/v1/history", { params: { query: { ...filters, ...page } } })),
  );

export const useHistoryStats = (query: QueryOf<"history.stats">) =>
  useQuery({
    queryKey: ["history-stats", query],
    queryFn: () => read(api.GET("/v1/history/stats", { params: { query } })),
  });

export const useHead = () =>
  useQuery({
    queryKey: ["head"],
    queryFn: () => read(api.GET("/v1/workspaces/{workspace_id}/audit/head", { params: { path: ME } })),
  });

export const useVerify = () =>
  useAction(async () => {
    for (let after: string | undefined; ;) {
      const step = await read(
        api.GET("/v1/workspaces/{workspace_id}/audit/verify", { params: { path: ME, query: { after } } }),
      );
      if (!step.next_cursor) return step;
      after = step.next_cursor;
    }
  });

export const useErasurePreview = () =>
  useMutation({
    mutationFn: (body: Erasure) => read(api.POST("/v1/erase", { body: { ...body, dry_run: true } })),
  });

/** A large erasure takes several calls, each with a receipt. */
export const useErase = () =>
  useAction(async (body: Erasure) => {
    const receipts: Receipt[] = [];
    while (!receipts.at(-1)?.complete) receipts.push(await read(api.POST("/v1/erase", { body })));
    return receipts;
  });

export const useReceipts = () =>
  usePaged(["erasures"], (query) => read(api.GET("/v1/erasures", { params: { query } })));
