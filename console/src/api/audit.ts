import { useMutation, useQuery } from "@tanstack/react-query";

import { needsAnotherCall } from "@/lib/erasure";

import { api, type BodyOf, ME, type QueryOf, read, type Schemas } from "./client";
import { useAction, usePaged } from "./hooks";

export type Erasure = BodyOf<"erasure.erase">;
export type Receipt = Schemas["Receipt"];

export interface Previewed {
  request: Erasure;
  receipt: Receipt;
}

export interface Erased {
  receipts: [Receipt, ...Receipt[]];
  /** Of a later call. What the earlier ones erased is gone all the same. */
  failure?: Error;
}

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

const erase = (body: Erasure) => read(api.POST("/v1/erase", { body }));

export const useErasurePreview = () =>
  useMutation({
    mutationFn: async (request: Erasure): Promise<Previewed> => ({
      request,
      receipt: await erase({ ...request, dry_run: true }),
    }),
  });

const reachOf = ({ accounts, memory_ids }: Receipt) =>
  JSON.stringify([
    accounts.filter(({ status }) => status === "erased").map(({ account }) => account),
    [...memory_ids].sort(),
  ]);

/** Refuses a preview that is out of date. A large erasure takes several calls, each with a receipt. */
export const useErase = () =>
  useAction(async ({ request, receipt }: Previewed): Promise<Erased> => {
    if (reachOf(await erase({ ...request, dry_run: true })) !== reachOf(receipt))
      throw new Error("What would go has changed since the preview, so nothing was erased.");
    let last = await erase(request);
    const receipts: Erased["receipts"] = [last];
    try {
      while (needsAnotherCall(last)) receipts.push((last = await erase(request)));
    } catch (error) {
      return { receipts, failure: error as Error };
    }
    return { receipts };
  });

export const useReceipts = () =>
  usePaged(["erasures"], (query) => read(api.GET("/v1/erasures", { params: { query } })));
