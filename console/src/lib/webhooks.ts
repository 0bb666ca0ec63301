import type { Schemas } from "@/api/client";

export type Source = Schemas["Integration"]["source"];

/** The least that each service sends for a new issue or message. */
export function samplePayload(source: Source, text: string, now: Date): object {
  const number = Math.floor(now.getTime() / 1000) % 1_000_000;
  const time = now.toISOString();
  switch (source) {
    case "github":
      return {
        action: "opened",
        repository: { full_name: "example/test" },
        sender: { login: "tester" },
        issue: {
          number,
          title: text,
          body: "",
          state: "open",
          user: { login: "tester" },
          html_url: `https://example.com/example/test/issues/${number}`,
          created_at: time,
        },
      };
    case "slack":
      return {
        type: "event_callback",
        event_id: `Ev${number}`,
        event: {
          type: "message",
          channel: "CTEST",
          user: "UTESTER",
          text,
          ts: (now.getTime() / 1000).toFixed(6),
        },
      };
    case "jira":
      return {
        webhookEvent: "jira:issue_created",
        timestamp: now.getTime(),
        user: { displayName: "Tester" },
        issue: {
          key: `TEST-${number}`,
          fields: {
            summary: text,
            project: { key: "TEST" },
            reporter: { displayName: "Tester" },
            created: time,
          },
        },
      };
    case "linear":
      return {
        action: "create",
        type: "Issue",
        actor: { name: "Tester" },
        createdAt: time,
        webhookTimestamp: now.getTime(),
        data: {
          id: `test-${number}`,
          identifier: `TEST-${number}`,
          title: text,
          team: { key: "TEST" },
          createdAt: time,
          updatedAt: time,
        },
      };
  }
}

export async function signedHeaders(
  source: Source,
  secret: string,
  body: string,
  now: Date,
): Promise<Record<string, string>> {
  if (source === "slack") {
    const stamp = String(Math.floor(now.getTime() / 1000));
    return {
      "X-Slack-Request-Timestamp": stamp,
      "X-Slack-Signature": `v0=${await hmac(secret, `v0:${stamp}:${body}`)}`,
    };
  }
  const digest = await hmac(secret, body);
  if (source === "github")
    return {
      "X-GitHub-Event": "issues",
      "X-GitHub-Delivery": crypto.randomUUID(),
      "X-Hub-Signature-256": `sha256=${digest}`,
    };
  return source === "jira" ? { "X-Hub-Signature": `sha256=${digest}` } : { "Linear-Signature": digest };
}

export const newSecret = () => hex(crypto.getRandomValues(new Uint8Array(32)));

async function hmac(secret: string, message: string) {
  if (!crypto.subtle) throw new Error("A browser signs only on an https:// page, or on localhost.");
  const bytes = new TextEncoder();
  const key = await crypto.subtle.importKey(
    "raw",
    bytes.encode(secret),
    { name: "HMAC", hash: "SHA-256" },
    false,
    ["sign"],
  );
  return hex(new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes.encode(message))));
}

const hex = (bytes: Uint8Array) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
