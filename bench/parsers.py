"""Each parser, with ordinary input and with the shapes that cost it most, at any size."""

import json
import zipfile
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from memoryops.core import strict_json
from memoryops.core.redaction import redact
from memoryops.core.schema import validate
from memoryops.documents import front_matter
from memoryops.documents.sections import Markdown
from memoryops.domain.entities import entities_of
from memoryops.knowledge.evidence import holds
from memoryops.memories.notes import Note
from memoryops.portability.catalogue import read_line
from memoryops.retrieval.cues import read_cues
from memoryops.search import analyser
from memoryops.sources import markdown, webhook_of
from memoryops.sources.jira import markup as jira_markup
from memoryops.sources.payload import Payload
from memoryops.sources.slack import markup as slack_markup
from memoryops_cli.importers import jira as jira_export
from memoryops_cli.importers import slack as slack_export
from memoryops_functions.rpc.protocol import Message
from tests.support import github, jira, linear, slack

PROSE = "The *pool* is full since last week, see OPS-12 and `db/pool.py`.\n\n"
ACCENTS = "\u0301\u0316"  # Out of order, so that normalising has to sort them.
NOW = datetime(2026, 3, 4, tzinfo=UTC)


class Parser(NamedTuple):
    prepare: Callable
    """From an input and a scratch folder to the work that is timed."""
    size: int
    """The larger input's, in characters."""
    shapes: dict[str, Callable]


def repeated(*pieces, before="", after=""):
    """Shapes that are each one piece, over and over."""

    def make(piece, size):
        return before + piece * (size // len(piece)) + after

    return {ascii(before[-12:] + piece[:20] + after[:3]): partial(make, piece) for piece in pieces}


def of_text(parse):
    return lambda text, _: partial(parse, text)


def of_bytes(parse):
    return lambda text, _: partial(parse, text.encode())


def terms(text):
    analyser._terms_of.cache_clear()
    return analyser.analyse(text)


def note(body):
    return validate(Note, strict_json.parse_object(body))


def lines(body):
    return [read_line(line, 1) for line in strict_json.parse_lines(body) if line]


def webhook(delivery, _):
    source, event, payload = delivery
    return lambda: list(webhook_of(source).interpret(event, Payload(payload), str))


def many(make, size):
    return [make(f"n{number}") for number in range(size // 100)]


def csv_file(text, folder):
    (folder / "issues.csv").write_text(text)
    return lambda: list(jira_export.issues(folder / "issues.csv", None, UTC, None))


def slack_zip(channels, folder):
    with zipfile.ZipFile(folder / "export.zip", "w") as packed:
        packed.writestr("channels.json", json.dumps([{"id": name, "name": name} for name in channels]))
        for name in channels:
            packed.writestr(f"{name}/2026-03-04.json", json.dumps([slack.message()]))
    return lambda: list(slack_export.records(folder / "export.zip", private=False))


def _labels(size):
    return many(lambda name: {"name": name}, size)


_HEADER = "Summary,Issue key,Created,Comment\n"
_TEXT = (PROSE, "a", " ", "\n", "a.", "a-", "a/", "aB", "1", "字", ACCENTS)
_BLOCKS = (
    "> a\n",
    "> a\nb\n",
    ">",
    "- a\n",
    "- ",
    "[a]: b\n",
    "[a]:\n",
    "[a\n",
    "a\n",
    "|a",
    "<a\n",
    "```\n",
    "#",
)
_WEBHOOKS = {
    "commits": lambda size: ("github", "push", github.push(messages=many("Fix #7 {}".format, size))),
    "labels": lambda size: (
        "github",
        "issues",
        github.event("opened", issue=github.issue(labels=_labels(size))),
    ),
    "attachments": lambda size: (
        "slack",
        "",
        {"event": slack.message("", attachments=many(lambda name: {"text": name}, size))},
    ),
    "changes": lambda size: (
        "jira",
        "",
        jira.update("", "", "")
        | {"changelog": {"items": many(lambda name: {"field": "labels", "toString": name}, size)}},
    ),
    "Linear labels": lambda size: (
        "linear",
        "",
        linear.issue("update", 1, {"labelIds": many(str, size)}, labels=_labels(size)),
    ),
}

PARSERS = {
    "JSON body": Parser(
        of_bytes(note),
        200_000,
        repeated(
            "1,",
            "[],",
            '"a",',
            "[" * 90 + "]" * 90 + ",",
            before='{"content":"a","metadata":{"a":[',
            after="1]}}",
        ),
    ),
    "JSON-RPC": Parser(
        of_bytes(Message.read),
        500_000,
        repeated("1,", "{},", before='{"jsonrpc":"2.0","id":1,"method":"ping","params":{"a":[', after="1]}}"),
    ),
    "JSONL": Parser(of_bytes(lines), 30_000, repeated('{"content": "a"}\n', "\n")),
    "Webhooks": Parser(webhook, 300_000, _WEBHOOKS),
    "Slack markup": Parser(
        of_text(partial(slack_markup.plain, name_of=str)),
        100_000,
        repeated(
            *_TEXT,
            "<",
            "<a|",
            "<a|b",
            "`",
            "```a",
            "`a",
            "*a ",
            " _a",
            ":a",
            ":a:",
            "http://",
            "http://_",
            "&gt;",
        )
        | repeated("_", "~", before="http://")
        | repeated(":a:", after="b"),
    ),
    "Jira markup": Parser(
        of_text(lambda text: jira_markup.plain(Payload(text))),
        100_000,
        repeated(
            *_TEXT, "{code}", "{code:", "{{", "{{a", "[", "[a|", "[~", "!a", "|", "|a\n", "{a:", "*a ", "\\"
        )
        | repeated(" ", "| ", before="|", after="a")
        | repeated(" ", before="[a|", after="a"),
    ),
    "GitHub Markdown": Parser(
        of_text(markdown.plain),
        10_000,
        repeated(
            *_TEXT,
            *_BLOCKS,
            "[",
            "![",
            "[a](",
            "*a ",
            "*a_ ",
            "`a``",
            "<!--",
            "<a ",
            "&",
            "~~a ",
            "<",
            "]",
            "<?",
            "a<!--",
        ),
    ),
    "Markdown sections": Parser(
        of_text(lambda text: Markdown(text).chunks),
        20_000,
        repeated(
            *_TEXT,
            *_BLOCKS,
            "# a\nb\n",
            "a\n=\n",
            "|a|\n|-|\n",
            "> - a\n",
            ">\n",
            "> ```\na\n",
            "> # a\nb\n",
            ">\na\n",
        )
        | repeated("a\n", before='[a]: b "')
        | repeated(" {#a", "#", " ", before="# a"),
    ),
    "Front matter": Parser(
        of_text(front_matter.split),
        19_000,
        repeated("a: b\n", "- ", "? ", "a: &a b\n", " ", before="---\n", after="\n---\n")
        | repeated(ACCENTS, "1", "a\n ", before="---\na: ", after="\n---\n")
        | repeated("a.", before="+++\n", after="a = 1\n+++\n")
        | repeated("a.", before="+++\n[", after="a]\n+++\n"),
    ),
    "Redaction": Parser(
        of_text(redact),
        100_000,
        repeated(
            *_TEXT,
            "password=",
            "token: ",
            "://a:@",
            "://a:",
            "Bearer ",
            "eyJ",
            "-eyJa",
            "sk-",
            "-SG.a",
            "curl -u ",
        )
        | repeated("-----BEGIN PRIVATE KEY-----", "-eyJaaaaaaaa.eyJ", "secret='", "token=1", "password=a")
        | repeated(" ", "\\n", before="-----BEGIN PRIVATE KEY-----")
        | repeated("token=1", "password=a", "token=a1.", after="(")
        | repeated("secret: ab-v1 ", "arn:aws:", "password: ab-", "password='ab ")
        | repeated("ab-v1-", "aB", "/", before="secret: v1-")
        | repeated("-SG", "-sk-ant", before="SG."),
    ),
    "Index terms": Parser(of_text(terms), 100_000, repeated(*_TEXT, "a_", "#1", "a'", "A-1", "f")),
    "Entities": Parser(
        of_text(lambda text: entities_of(text, [], None)),
        100_000,
        repeated(*_TEXT, "@a ", "#1 ", "http://", "A-1 ", "a.py "),
    ),
    "Evidence": Parser(of_text(lambda text: holds(text, "a b")), 100_000, repeated(*_TEXT, "\uff9e\u0301")),
    "Query": Parser(
        of_text(lambda text: read_cues(text, NOW)),
        8000,
        repeated(*_TEXT[1:], "A_", "A-1", "a#", "1-may-", "last-"),
    ),
    "Jira CSV": Parser(
        csv_file,
        50_000,
        repeated(
            "Down,OPS-1,14/Mar/26 17:20,Seen on Mondays by the support desk.\n",
            ",",
            "\n",
            '""',
            before=_HEADER,
        )
        | repeated("1", "1 ", "a", "1.", "1:", before=f"{_HEADER}Down,OPS-1,")
        | repeated(",Labels", before=_HEADER.strip(), after="\n"),
    ),
    "Slack export": Parser(slack_zip, 200_000, {"channels": partial(many, str)}),
}
