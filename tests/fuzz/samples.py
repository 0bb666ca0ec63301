"""Valid input of each source, to be damaged."""

from tests.support import github, jira, linear, slack

_MERGED = github.pull_request(
    body="Fixes #7",
    state="closed",
    merged=True,
    merged_at=github.UPDATED,
    closed_at=github.UPDATED,
    merge_commit_sha="3" * 40,
    assignees=[{"login": "author"}],
    milestone={"title": "Spring"},
)
_RELEASE = {
    "id": 3,
    "tag_name": "v1.0",
    "body": "## Fixed\n\n- [Exports](https://github.example/acme/api/pull/8)",
    "author": {"login": "author"},
    "html_url": f"{github.SITE}/releases/tag/v1.0",
    "published_at": github.UPDATED,
}
_BLOCKS = [
    {"type": "section", "text": {"type": "mrkdwn", "text": "*Down*: <https://status.example|status>"}},
    {"type": "rich_text", "elements": [{"elements": [{"type": "user", "user_id": "U1"}]}]},
]
_APP_MESSAGE = slack.message(
    "<@U1> see <#C1|ops>",
    slack.later(9),
    thread_ts=slack.TS,
    bot_id="B1",
    blocks=_BLOCKS,
    attachments=[{"title": "Pool", "fields": [{"title": "Size", "value": "20"}]}],
    files=[{"name": "pool.png"}],
    reactions=[{"name": "eyes", "users": ["U2"]}],
)
_SLACK_USER = {"id": "U1", "name": "maria", "profile": {"real_name": "Maria", "email": "maria@acme.example"}}
_TICKET = jira.issue(
    description={"type": "doc", "content": [{"type": "paragraph", "content": [{"text": "Twice."}]}]},
    status={"name": "Open"},
    assignee={"displayName": "On Call", "accountId": "a1", "emailAddress": "call@acme.example"},
    labels=["billing"],
    updated=jira.CREATED,
    comment={"comments": [jira.comment()]},
)
_LINEAR_STATE = {"state": {"name": "Done"}, "assignee": {"id": "u1", "name": "Tester"}, "priority": 2}

GITHUB_EVENTS = [
    *github.small_week(),
    ("issues", github.event("edited", issue=github.issue(), changes={"body": {"from": "Slow."}})),
    ("issues", github.event("labeled", issue=github.issue(state="open"), label={"name": "bug"})),
    ("issues", github.event("deleted", issue=github.issue(number=98))),
    ("issue_comment", github.event("deleted", issue=github.issue(), comment=github.comment(id=502))),
    ("pull_request", github.event("closed", pull_request=_MERGED)),
    (
        "pull_request_review",
        github.event("submitted", pull_request=_MERGED, review=github.review("approved")),
    ),
    ("push", github.push(messages=["Fix #7", "Revert OPS-12"])),
    ("release", github.event("published", release=_RELEASE)),
]
_SLACK_EVENTS = [
    *(slack.message(), _APP_MESSAGE, slack.edit("It is fine.", 5), slack.reaction()),
    *(slack.deletion(slack.later(7)), {"type": "team_join", "user": _SLACK_USER}),
]
_JIRA_EVENTS = [
    jira.event("jira:issue_created", issue=_TICKET),
    jira.event("comment_created", issue=jira.issue(), comment=jira.comment()),
    jira.event("comment_updated", comment=jira.comment(updated=jira.CREATED)),
    jira.event("jira:issue_deleted", issue=jira.issue("OPS-13")),
    jira.update("status", "Open", "Done", status={"name": "Done"}),
]
_LINEAR_EVENTS = [
    *(linear.issue(**_LINEAR_STATE), linear.issue("update", 1, {"stateId": "s1"}, **_LINEAR_STATE)),
    *(linear.issue("remove", id="i2"), linear.comment(), linear.comment("update", minute=2)),
    linear.event("create", "Project", id="p1", name="Menus", targetDate="2026-05-01"),
]

# By source, each with its event's name.
WEBHOOKS = {
    "github": GITHUB_EVENTS,
    "slack": [("event", {"type": "event_callback", "event": event}) for event in _SLACK_EVENTS],
    "jira": [("event", event) for event in _JIRA_EVENTS],
    "linear": [("event", event) for event in _LINEAR_EVENTS],
}
RECORDS = {
    "github": [github.issue(), _MERGED, github.comment(), github.review("APPROVED"), _RELEASE],
    "slack": [slack.message(), _APP_MESSAGE, _SLACK_USER],
    "jira": [jira.issue(), _TICKET],
    "linear": [event["data"] for event in _LINEAR_EVENTS],
    "git": [
        {
            "id": "4" * 40,
            "message": "Cap the pool\n\nFixes #7",
            "repo": "acme/api",
            "author": {"name": "Maria", "email": "maria@acme.example"},
            "timestamp": github.CREATED,
            "files": ["db/pool.py"],
        }
    ],
}
