"""Whatever a parser is given, it answers with a result or with an error of our own."""

import base64
import csv
import io
import json
import os
import shutil
import sqlite3
import unicodedata
import zipfile
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memoryops.core import paging, strict_json
from memoryops.core.config import WorkspaceConfig
from memoryops.core.fields import MAX_CONTENT, MAX_LABEL, MAX_TAG, Id, Moment, Text, normalized
from memoryops.core.markdown import markdown_parser
from memoryops.documents.sections import MAX_HEADINGS, Markdown
from memoryops.ingest import shaping
from memoryops.platform.errors import InvalidRequest, SetupError
from memoryops.platform.ids import new_id
from memoryops.portability.catalogue import read_line
from memoryops.retrieval.cues import read_cues
from memoryops.retrieval.periods import take_period
from memoryops.sources import SOURCES, markdown, webhook_of
from memoryops.sources.effects import Activity
from memoryops.sources.jira import markup as jira
from memoryops.sources.payload import Payload
from memoryops.sources.slack import markup as slack
from memoryops_cli.api import Api
from memoryops_cli.archive import exporting, reading
from memoryops_cli.importers import jira as jira_export
from memoryops_cli.importers import slack as slack_export
from memoryops_cli.importers.upload import Importable
from memoryops_functions.rpc import protocol
from tests.fuzz import samples
from tests.fuzz.mutation import TEXTS, mutated, spliced
from tests.support import mcp
from tests.support.workspace import fill

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "100"))
NOW = datetime(2026, 3, 4, 10, tzinfo=UTC)
BYTES = [
    b"\0",
    b"\xff",
    b"\xff\xff\xff\x7f",
    b"\xef\xbb\xbf",
    b'"',
    b"\\ud800",
    b"\r",
    b"\n",
    b",",
    b"[",
    b"9" * 30,
]
SHORT_TEXTS = [text for text in TEXTS if len(text) < 100 and "\0" not in text]
MARKS = [
    *SHORT_TEXTS,
    *"*_`<>|[]{}()!#&:~\t\r",
    "```",
    "{code}",
    "{{",
    "<!--",
    "\n> ",
    "\n- ",
    "\n|-|\n",
    "&#0;",
]
MARKUP = """# Title {#top}

> *Bold* and _thin_, ~~gone~~ `code` <b>tag</b> <@U1> <https://a.example|label> :eyes: &amp;
lazy line

| a | b |
|---|---|
| [link](https://a.example) | ![image](a.png) |

1. {color:red}red{color} [label|https://a.example] [~someone] !a.png! {{mono}}
   ```py
   x = 1
   ```
<details><summary>More</summary>{code:java}int x;{code}</details>

[name]: https://a.example "title"
"""


@pytest.fixture
def random():
    return Random(int(os.environ.get("FUZZ_SEED", "1")))


def check_fits(effects, source):
    event = shaping.Event(new_id(), source, "default", NOW, False, False)
    for activity in (each for each in effects if isinstance(each, Activity)):
        memory = shaping.new_memory(WorkspaceConfig(), event, activity)
        assert 0 < len(memory.content) <= MAX_CONTENT
        assert all(len(name or "") <= MAX_LABEL for name in (memory.actor, memory.thread, memory.source_ref))
        assert memory.occurred_at.utcoffset() == timedelta(0)


def storable_variants(payloads, random):
    variants = ((name, mutated(payload, random)) for name, payload in random.choices(payloads, k=2 * ROUNDS))
    return [(name, Payload(each)) for name, each in variants if not any(strict_json.unstorable(each))]


@pytest.mark.parametrize("source", samples.WEBHOOKS)
def test_a_damaged_webhook_is_never_an_error_and_its_memories_fit(source, random):
    for event, payload in storable_variants(samples.WEBHOOKS[source], random):
        check_fits(webhook_of(source).interpret(event, payload, str), source)


@pytest.mark.parametrize("source", SOURCES)
def test_a_damaged_record_is_refused_or_its_memories_fit(source, random):
    for _, record in storable_variants(list(enumerate(samples.RECORDS[source])), random):
        with suppress(InvalidRequest):
            check_fits(SOURCES[source].read_record(record, str), source)


@pytest.mark.parametrize(
    "plain",
    [markdown.plain, lambda text: slack.plain(text, str), lambda text: jira.plain(Payload(text))],
    ids=["markdown", "slack", "jira"],
)
def test_damaged_markup_gives_text_that_can_be_stored(plain, random):
    for _ in range(ROUNDS):
        text = plain(spliced(MARKUP, MARKS, random))
        assert "\0" not in text
        assert text.encode() == text.strip().encode()


@given(
    st.lists(
        st.sampled_from(["> a", ">", "b", "", "> ```", "> > c", "- > d", "  e", "---", "# f"]), max_size=11
    )
)
def test_quotes_are_read_as_commonmark_reads_them(lines):
    text = "\n".join(lines)
    assert markdown_parser().render(text) == MarkdownIt("commonmark").render(text)


def test_a_quote_ends_after_ten_lines_without_its_mark():
    quoted, after = markdown_parser().render("> a\n" + "b\n" * 12).split("</blockquote>")
    assert (quoted.count("\nb"), after.count("b")) == (10, 2)


@pytest.mark.parametrize(
    "front",
    [
        '---\ntitle: &t "A \\u00e9"\ntags: [a, *t]\nowner:\n  - name: !!str B\nnote: |\n  c\n---\n',
        '+++\ntitle = "A \\u00e9"\ntags = ["a", 1]\nday = 2026-03-04T10:00:00Z\n[owner]\nid = 0x1f\n+++\n',
    ],
    ids=["yaml", "toml"],
)
def test_a_damaged_document_gives_chunks_that_can_be_stored(front, random):
    pieces = [*MARKS, "\\0", "\\ud800", "\\UFFFFFFFF", "? ", "%YAML ", "9" * 5000, "f" * 5000]
    for _ in range(ROUNDS):
        document = Markdown(spliced(front, pieces, random) + spliced(MARKUP, MARKS, random) + "\nlastword")
        texts = [text for chunk in document.chunks for text in (*chunk.headings, chunk.text)]
        assert "lastword" in texts[-1]
        assert b"\0" not in "".join([*texts, document.title or "", *document.front_matter.tags]).encode()
        assert len(document.title or "") <= MAX_LABEL
        assert all(0 < len(tag) <= MAX_TAG for tag in document.front_matter.tags)


def test_an_escape_beyond_unicode_in_front_matter_is_kept_as_text():
    assert "not valid YAML" in Markdown('---\ntitle: "\\UFFFFFFFF"\n---\n').front_matter.warning


def test_a_toml_key_of_very_many_parts_is_not_parsed():
    assert "over 400 dots" in Markdown(f"+++\n{'a.' * 401}a = 1\n+++\n").front_matter.warning


def test_a_document_may_have_as_many_sections_as_the_limit():
    assert len(Markdown("# a\n" * MAX_HEADINGS + "b").chunks) == MAX_HEADINGS


@given(st.text(max_size=25), st.sampled_from(["NFC", "NFKC"]))
def test_ordinary_text_is_normalised_as_unicode_says(text, form):
    assert normalized(text, form) == unicodedata.normalize(form, text)


def test_a_damaged_date_in_a_query_is_a_period_or_none(random):
    phrases = ["on 2026-02-28", "the 3rd of May, 2025", "sept 30", "in March", "12 weeks ago", "last weekend"]
    moments = [NOW, datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)]
    for _ in range(5 * ROUNDS):
        query = spliced(random.choice(phrases), [*SHORT_TEXTS, *"0139\u017f\u212a", " this year"], random)
        period = read_cues(query, now := random.choice(moments)).period
        assert period is None or (period.start < period.end and 0 <= period.closeness(now) <= 1)


@given(st.dates(datetime(1900, 1, 1).date(), datetime(2099, 12, 31).date()))  # noqa: DTZ001
def test_every_spelling_of_a_day_is_that_day(day):
    for spelling in ("%Y-%m-%d", "%d %B %Y", "%b %d, %Y"):
        period, _ = take_period(f"what broke on {day:{spelling}}?", NOW)
        assert (period.start.date(), period.end - period.start) == (day, timedelta(days=1))


ORDER = paging.Order({"name": Text, "at": Moment, "id": Id})


@given(st.text().filter(lambda text: "\0" not in text), st.datetimes(timezones=st.just(UTC)), st.uuids())
def test_a_cursor_gives_back_its_place(name, at, row_id):
    row = {"name": name, "at": at, "id": row_id}
    assert paging.read_cursor(paging.cursor_after(row, ORDER), ORDER) == row


def test_a_damaged_cursor_is_refused_or_holds_a_place(random):
    place = ["desc", {"name": "a", "at": NOW.isoformat(), "id": str(new_id())}]
    for _ in range(ROUNDS):
        changed = json.dumps(mutated(place, random)).encode()
        whole = base64.urlsafe_b64encode(json.dumps(place).encode()).decode()
        cut = base64.urlsafe_b64encode(spliced(json.dumps(place).encode(), BYTES, random)).decode()
        for cursor in (base64.urlsafe_b64encode(changed).decode(), cut, spliced(whole, TEXTS, random)):
            with suppress(InvalidRequest):
                assert b"\0" not in paging.read_cursor(cursor, ORDER)["name"].encode()


def test_a_damaged_rpc_message_gets_an_answer_in_json_rpc(team, random):
    messages = [
        mcp.message(
            method, revision, name="memory_search", arguments={"query": "a"}, protocolVersion=revision
        )
        for method in ("initialize", "tools/call", "server/discover", "ping")
        for revision in mcp.REVISIONS
    ]
    for message in random.choices(messages, k=ROUNDS):
        changed = json.dumps(mutated(message, random)).encode()
        body = random.choice([changed, changed, spliced(json.dumps(message).encode(), BYTES, random)])
        headers = {"Mcp-Method": message["method"], "Mcp-Name": "memory_search"}
        headers["MCP-Protocol-Version"] = message["params"]["protocolVersion"]
        response = team.post("/mcp", content=body, headers=headers)
        if response.status_code != 202:
            reply = response.json()
            assert reply.keys() - {"result", "error"} == {"jsonrpc", "id"}
            assert reply.get("error", {}).get("code") != protocol.INTERNAL_ERROR, body
            assert "internal_error" not in response.text, body
            assert reply["id"] is None or reply["id"] == json.loads(body.decode("utf-8-sig", "replace"))["id"]


ROWS = [
    ["Summary", "Issue key", "Issue id", "Created", "Updated", "Comment"],
    ['Café, "down"', "OPS-1", "1", "14/Mar/25 5:20 PM", "2025-03-14T17:20:00+01:00", "14/03/25 17:20;a;b\nc"],
    ["Up", "OPS-2", "2.0", "45000.5", "1741972800", ""],
]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def test_a_damaged_csv_is_refused_or_gives_issues_that_the_api_takes(tmp_path, random):
    pieces = [*SHORT_TEXTS, *"09:./-+", "99999999999999", "e99", "inf", "nan", " GMT+99", " h", " pm"]
    for _ in range(ROUNDS):
        rows = [ROWS[0], *([spliced(cell, pieces, random) for cell in row] for row in ROWS[1:])]
        saved = as_csv(ROWS).encode(random.choice(["utf-8", "utf-16", "utf-32"]))
        for content in (as_csv(rows).encode(), spliced(saved, BYTES, random)):
            (tmp_path / "issues.csv").write_bytes(content)
            with suppress(SetupError):
                for issue in jira_export.issues(tmp_path / "issues.csv", "dmy", UTC, None):
                    if isinstance(issue, Importable):
                        assert datetime.fromisoformat(issue.fields["fields"]["created"]).tzinfo


def test_any_text_in_a_csv_cell_is_read_back(tmp_path, random):
    for _ in range(ROUNDS):
        summary = f"a{spliced('b c', [*SHORT_TEXTS, *',;|', chr(9), chr(34)], random)}z"
        text = as_csv([ROWS[0], [summary, *ROWS[1][1:]]], delimiter=random.choice(",;\t|"))
        (tmp_path / "issues.csv").write_bytes(text.encode(random.choice(["utf-8-sig", "utf-16"])))
        (issue,) = jira_export.issues(tmp_path / "issues.csv", None, UTC, None)
        assert issue.fields["fields"]["summary"] == summary


def test_a_damaged_slack_export_is_refused_or_gives_records(tmp_path, random):
    *messages, user = samples.RECORDS["slack"]
    files = {"users.json": [user], "channels.json": [{"id": "C1", "name": "ops"}], "ops/day.json": messages}
    path, accepted = tmp_path / "export.zip", 0
    for number in range(2 * ROUNDS):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
            for name, listed in files.items():
                packed.writestr(
                    zipfile.ZipInfo(name), json.dumps(mutated(listed, random)), zipfile.ZIP_DEFLATED
                )
        if number % 2:
            path.write_bytes(overwritten(path.read_bytes(), random))
        with suppress(SetupError):
            accepted += bool(list(slack_export.records(path, private=True)))
    assert 0 < accepted < 2 * ROUNDS


def overwritten(packed, random):
    """In place, and mostly in the directory at its end, so that the zip still opens."""
    start = random.randrange(random.choice([0, packed.index(b"PK\x01\x02")]), len(packed))
    piece = random.choice([*BYTES, random.randbytes(1), random.randbytes(2)])
    return packed[:start] + piece + packed[start + len(piece) :]


def test_a_damaged_line_of_an_import_is_refused_by_its_number_or_can_be_stored(system, team, random):
    fill(system, team)
    lines = list({line["type"]: line for line in team.exported(include_drafts=True)}.values())
    for line in random.choices(lines, k=5 * ROUNDS):
        changed = json.dumps(mutated(line, random)).encode()
        body = random.choice([changed, changed, spliced(json.dumps(line).encode(), BYTES, random)])
        try:
            outcome = read_line(strict_json.parse_line(body, 7), 7).model_dump(mode="json")
        except InvalidRequest as error:
            outcome = None
            assert str(error).startswith("Line 7")  # noqa: PT017
        assert not any(strict_json.unstorable(outcome))


@pytest.fixture
def archive(team, tmp_path):
    team.remember("First.", tags=["a"])
    exporting.export(Api(team), tmp_path / "archive", lambda _: None)
    return tmp_path / "archive"


def verified_lines(source):
    with suppress(SetupError), reading.opened(source) as archive:
        return list(archive.lines()) if archive.check().verified else None
    return None


def test_a_damaged_archive_is_refused_or_gives_the_same_lines(archive, tmp_path, random):
    lines = verified_lines(archive)
    assert lines
    packed = Path(shutil.make_archive(tmp_path / "packed", "zip", archive))
    whole, manifest = packed.read_bytes(), json.loads((archive / "manifest.json").read_text())
    for _ in range(ROUNDS):
        packed.write_bytes(overwritten(whole, random))
        (archive / "manifest.json").write_text(json.dumps(mutated(manifest, random)))
        assert verified_lines(packed) in (None, lines)
        assert verified_lines(archive) in (None, lines)


def test_an_archives_ledger_with_any_odd_value_does_not_verify(archive):
    file, manifest = archive / "history.sqlite", json.loads((archive / "manifest.json").read_text())
    whole = file.read_bytes()
    columns = [
        "actor",
        "action",
        "versions",
        "duration_ms",
        "request_id",
        "occurred_at",
        "hash",
        "details_hash",
    ]
    for column in columns:
        for value in (None, b"\xff", 1e999, -1, "x", "[" * 2000, "NaN", '"\\ud800"', '{"a": 1e999}'):
            file.write_bytes(whole)
            with closing(sqlite3.connect(file)) as connection, connection:
                connection.execute(f"UPDATE ledger_entries SET {column} = ? WHERE seq = 2", [value])
            manifest["files"][file.name] = reading.sha256_of_file(file)
            (archive / "manifest.json").write_text(json.dumps(manifest))
            assert verified_lines(archive) is None, (column, value)
