import { useQuery } from "@tanstack/react-query";

import { api, type BodyOf, ME, read } from "./client";

const params = { path: ME };

export const useDecayPreview = (body: BodyOf<"workspace.decay">) =>
  useQuery({
    queryKey: ["decay", body],
    queryFn: () =>
      read(api.POST("/v1/workspaces/{workspace_id}/decay", { params, body: { ...body, dry_run: true } })),
    refetchOnWindowFocus: false,
  });

export const usePromotionPreview = (body: BodyOf<"workspace.promote">) =>
  useQuery({
    queryKey: ["promotion", body],
    queryFn: () =>
      read(api.POST("/v1/workspaces/{workspace_id}/promote", { params, body: { ...body, dry_run: true } })),
    refetchOnWindowFocus: false,
  });
