import type { Source } from "@/lib/webhooks";

interface Guide {
  name: string;
  gives: string;
  places: string;
  /** Where the service shows its own secret, if it chooses one. */
  theirSecret?: string;
  /** What is left out unless the integration is `private`, if the service marks anything so. */
  closed?: string;
  steps: (isPrivate: boolean) => string[];
}

export const GUIDES: Record<Source, Guide> = {
  github: {
    name: "GitHub",
    gives: "Issues, pull requests, reviews, pushes and releases",
    places: "repositories, such as acme/*",
    steps: () => [
      "In the repository or organisation, open Settings › Webhooks › Add webhook.",
      "Enter the address and the secret, with the content type application/json.",
      "Choose issues, issue comments, pull requests, their reviews and review comments, pushes and releases.",
    ],
  },
  slack: {
    name: "Slack",
    gives: "Messages, threads and reactions in the channels that you choose",
    places: "channel ids",
    theirSecret: "The Signing Secret, under Basic Information of your Slack app.",
    closed: "private channels",
    steps: (isPrivate) => [
      "In your Slack app, turn on Event Subscriptions, with the address as the Request URL.",
      "Add the bot events message.channels, reaction_added, reaction_removed, user_change, team_join, channel_created, channel_rename and channel_deleted.",
      ...(isPrivate ? ["For private channels, also add message.groups, group_rename and group_deleted."] : []),
      "Install the app, and invite it to each channel that it should remember.",
    ],
  },
  jira: {
    name: "Jira",
    gives: "Issues, their changes and their comments",
    places: "project keys",
    closed: "secured tickets and restricted comments",
    steps: (isPrivate) => [
      "Open Settings › System › WebHooks › Create a WebHook.",
      "Enter the address and the secret.",
      isPrivate
        ? "Leave out the JQL “level is EMPTY”, which would hold secured tickets back."
        : "Enter the JQL “level is EMPTY”, so that Jira sends no secured ticket. Skip this if you have no security levels.",
      "Choose created, updated and deleted, for issues and for comments.",
    ],
  },
  linear: {
    name: "Linear",
    gives: "Issues, comments and project updates",
    places: "team keys",
    theirSecret: "The Signing secret, under Settings › API › Webhooks › New webhook.",
    closed: "private teams",
    steps: () => [
      "Finish the new webhook, with the address as its URL.",
      "Choose issues, comments, projects and project updates.",
    ],
  },
};
