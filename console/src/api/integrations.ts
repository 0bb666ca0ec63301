import { useMutation, useQuery } from "@tanstack/react-query";

import { signedHeaders, type Source } from "@/lib/webhooks";

import { api, type BodyOf, ME, messageOf, queries, read, type Schemas } from "./client";
import { useAction, usePaged } from "./hooks";

const params = { path: ME };

export const useGuides = () =>
  useQuery({ queryKey: ["sources"], queryFn: () => read(api.GET("/v1/sources")), staleTime: Infinity });

export const useIntegrations = () =>
  usePaged(["integrations"], (query) =>
    read(api.GET("/v1/workspaces/{workspace_id}/integrations", { params: { ...params, query } })),
  );

export const useConnect = () =>
  useAction((body: BodyOf<"integration.create">) =>
    read(api.POST("/v1/workspaces/{workspace_id}/integrations", { params, body })),
  );

export const useDisconnect = () =>
  useAction(
    (source: Source) =>
      read(
        api.DELETE("/v1/workspaces/{workspace_id}/integrations/{source}", {
          params: { path: { ...ME, source } },
        }),
      ),
    "Disconnected.",
  );

/** Signed in the browser and sent without the key, just as the service would. */
export const useTestWebhook = ({ source, webhook_path }: Schemas["Integration"]) =>
  useMutation({
    async mutationFn({ secret, text }: { secret: string; text: string }) {
      const sample = await read(
        api.POST("/v1/sources/{source}/sample", { params: { path: { source } }, body: { text } }),
      );
      const headers = { "Content-Type": "application/json", ...(await signedHeaders(sample, secret)) };
      const response = await fetch(webhook_path, { method: "POST", headers, body: sample.body });
      if (!response.ok)
        throw new Error(messageOf(await response.json().catch(() => undefined), response.status));
    },
    onSettled: () => void queries.invalidateQueries(),
  });

export const useDeadLetters = () =>
  usePaged(["dlq"], (query) =>
    read(api.GET("/v1/workspaces/{workspace_id}/dlq", { params: { ...params, query } })),
  );
export const useRetry = () =>
  useAction(
    (job_id: string) =>
      read(
        api.POST("/v1/workspaces/{workspace_id}/dlq/{job_id}/retry", { params: { path: { ...ME, job_id } } }),
      ),
    "The job is queued again.",
  );
export const useDiscard = () =>
  useAction(
    (job_id: string) =>
      read(api.DELETE("/v1/workspaces/{workspace_id}/dlq/{job_id}", { params: { path: { ...ME, job_id } } })),
    "Discarded.",
  );
