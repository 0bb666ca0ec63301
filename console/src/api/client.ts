import { QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";

import { useSession } from "@/state/session";
import { useToasts } from "@/state/toasts";

import type { components, operations, paths } from "./schema";

export type Schemas = components["schemas"];
export type Memory = Schemas["Memory"];
export type QueryOf<Name extends keyof operations> = NonNullable<operations[Name]["parameters"]["query"]>;
export type BodyOf<Name extends keyof operations> = operations[Name] extends {
  requestBody?: { content: { "application/json": infer Body } };
}
  ? Body
  : never;

export const ME = { workspace_id: "me" } as const;

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    if (!request.headers.has("X-API-Key")) request.headers.set("X-API-Key", useSession.getState().key);
  },
  onError: () => new ApiError("The server cannot be reached.", 0),
});

export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: 10_000,
      networkMode: "always",
      retry: (failures, error) =>
        failures < 1 && error instanceof ApiError && [0, 502, 503, 504].includes(error.status),
    },
    mutations: { networkMode: "always" },
  },
});

/** The reply, or an error in the API's own words. */
export async function read<Reply>(
  call: Promise<{ data?: Reply; error?: unknown; response: Response }>,
): Promise<Reply> {
  const { data, error, response } = await call;
  if (response.ok) return data as Reply;
  const message = messageOf(error, response.status);
  if (response.status === 401 && useSession.getState().role) signOut(message);
  throw new ApiError(message, response.status);
}

export const messageOf = (body: unknown, status: number) =>
  (body as Partial<Schemas["ErrorReply"]> | undefined)?.error?.message ?? `The server answered ${status}.`;

export function signOut(notice?: string) {
  useSession.setState({ key: "", role: null, user: null, notice });
  useToasts.setState({ toasts: [] });
  queries.clear();
}
