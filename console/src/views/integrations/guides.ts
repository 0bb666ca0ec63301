import type { Source } from "@/lib/webhooks";

interface Guide {
  name: string;
  gives: string;
  places: string;
  /** Where the service shows its own secret, if it chooses one. */
  theirSecret?: string;
  steps: string[];
}

export const GUIDES: Record<Source, Guide> = {
  github: {
    name: "GitHub",
    gives: "Issues, pull requests, reviews, pushes and releases",
    places: "repositories, such as acme/*",
    steps: [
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
    steps: [
      "In your Slack app, turn on Event Subscriptions, with the address as the Request URL.",
      "Add the bot events message.channels, reaction_added, reaction_removed, user_change, team_join, channel_created and channel_rename.",
      "Install the app, and invite it to each channel that it should remember.",
    ],
  },
  jira: {
    name: "Jira",
    gives: "Issues, their changes and their comments",
    places: "project keys",
    steps: [
      "Open Settings › System › WebHooks › Create a WebHook.",
      "Enter the address and the secret.",
      "Choose created, updated and deleted, for issues and for comments.",
    ],
  },
  linear: {
    name: "Linear",
    gives: "Issues, comments and project updates",
    places: "team keys",
    theirSecret: "The Signing secret, under Settings › API › Webhooks › New webhook.",
    steps: [
      "Finish the new webhook, with the address as its URL.",
      "Choose issues, comments, projects and project updates.",
    ],
  },
};
