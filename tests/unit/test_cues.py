from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memoryops.retrieval.cues import read_cues
from memoryops.retrieval.periods import take_period
from memoryops.search.analyser import analyse

WEDNESDAY = datetime(2026, 3, 4, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    ("query", "start", "end"),
    [
        ("what shipped yesterday?", "2026-03-03", "2026-03-04"),
        ("last week", "2026-02-23", "2026-03-02"),
        ("this month", "2026-03-01", "2026-03-05"),
        ("last year", "2025-01-01", "2026-01-01"),
        ("in the past 3 days", "2026-03-01", "2026-03-05"),
        ("two weeks ago", "2026-02-15", "2026-02-22"),
        ("last Wednesday", "2026-02-25", "2026-02-26"),
        ("last weekend", "2026-02-28", "2026-03-02"),
        ("in March", "2026-03-01", "2026-04-01"),
        ("in November", "2025-11-01", "2025-12-01"),
        ("May 2023", "2023-05-01", "2023-06-01"),
        ("on 8th May, 2023", "2023-05-08", "2023-05-09"),
        ("on Sept 8, 2023", "2023-09-08", "2023-09-09"),
        ("on 2024-02-29", "2024-02-29", "2024-03-01"),
        ("during 2024", "2024-01-01", "2025-01-01"),
    ],
)
def test_a_named_time(query, start, end):
    period, _ = take_period(query, WEDNESDAY)
    assert (period.start.date().isoformat(), period.end.date().isoformat()) == (start, end)


@pytest.mark.parametrize(
    "query",
    [
        "may I march on?",
        "port 2024",
        "CVE-2020-12-01x",
        "31 February",
        "in marketing",
        "today.py",
        "logs/today",
    ],
)
def test_no_named_time(query):
    assert take_period(query, WEDNESDAY) == (None, query)


@given(
    st.lists(
        st.sampled_from(
            ["999", "0", "years", "ago", "last", "past", "31", "may", "in", "2099", "weekend", "year"]
        )
    ),
    st.datetimes(timezones=st.just(UTC)),
)
def test_no_query_or_time_is_an_error(words, now):
    period, _ = take_period(" ".join(words), now)
    assert period is None or 0 <= period.closeness(now) <= 1


@pytest.mark.parametrize(
    ("query", "holder", "look_alike"),
    [
        ("status of eng-123?", "fix/ENG-123-pool", "ENG-1234 and OPS-123"),
        ("CVE-2026-11", "fixes CVE-2026-11.", "fixes CVE-2026-12"),
        ("what is #12", "see acme/api#12.", "12 pods, #120"),
        ("who wrote 4be91c07aa31", "4be91c0: Mend it", "4be91c1: Mend it"),
        ("ERR_CONN_RESET", "got ERR_CONN_RESET", "err: conn reset"),
        ("db/pool.py", "in src/db/pool.py:14", "in src/http/pool.py"),
        ("src/db/pool.py", "in src/db/pool.py", "db/src/pool.py, or tests/pool.py"),
        ("why ECONNRESET?", "read ECONNRESET", "read ECONNREFUSED"),
        ("0x80070005", "failed (0x80070005)", "failed (0x80070006)"),
        ("ENG-123の状態", "ENG-123は完了", "ENG-124の状態"),
        ("4be91c07aa31の件", "4be91c07aa31bbで修正", "4be91c17aa31の件"),
        ("ENG-123/ENG-9", "ENG-9 blocks ENG-123", "ENG-12 blocks ENG-93"),
        ("today.py", "see jobs/today.py", "see daily.py today"),
    ],
)
def test_an_identifier_is_held_only_exactly(query, holder, look_alike):
    cues = read_cues(query, WEDNESDAY)
    assert [cues.exactness(frozenset(analyse(text))) for text in (holder, look_alike)] == [1, 0]


def test_a_word_in_capitals_is_no_identifier():
    assert read_cues("an ERROR in EVERY EMAIL", WEDNESDAY).identifiers == ()


def test_an_actor_is_named_by_a_whole_login_or_a_first_name():
    cues = read_cues("what did jose's team and tech-lead say about lead time?", WEDNESDAY)
    assert [cues.names(actor) for actor in ("José Example", "tech-lead", "team-bot", None)] == [
        True,
        True,
        False,
        False,
    ]
