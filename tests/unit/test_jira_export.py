from datetime import UTC
from zoneinfo import ZoneInfo

import pytest

from memoryops.platform.errors import SetupError
from memoryops_cli.importers.jira import issues
from memoryops_cli.importers.upload import Problem

PLAIN = 'Summary,Issue key,Created,Labels,Labels,Description\nCafé down,OPS-1,{},a,b,"One, ""two""\nthree"\n'
DATE = "14/Mar/26 17:20"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", order=None, zone=UTC):
        (tmp_path / "export").write_bytes(text.encode(encoding))
        return list(issues(tmp_path / "export", order, zone, None))

    return read


def test_a_row_becomes_an_issue(read):
    (record,) = read(PLAIN.format(DATE), zone=ZoneInfo("Europe/Paris"))
    fields = record.fields["fields"]
    assert (record.fields["key"], fields["summary"], fields["labels"]) == ("OPS-1", "Café down", ["a", "b"])
    assert (fields["description"], fields["created"]) == ('One, "two"\nthree', "2026-03-14T17:20:00+01:00")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "sep=;\n" + text.replace(",", ";").replace("One;", "One,"),
        lambda text: text.replace(",", "\t").replace("One\t", "One,"),
        lambda text: "Our issues, by Summary\n\n" + text.replace("Issue key", " ISSUE KEY ") + ",,,\n\n",
    ],
)
def test_the_same_file_as_people_save_it(read, encoding, save):
    text = PLAIN.format(DATE)
    assert [each.fields for each in read(save(text), encoding)] == [each.fields for each in read(text)]


@pytest.mark.parametrize(
    "date",
    [
        "14/Mar/26 5:20 PM",
        "2026-03-14T17:20:00Z",
        "2026/03/14 17:20",
        "14.03.2026 17:20",
        "3/14/26 17:20",
        "2026-03-14 17:20 GMT+0",
        "Sat 14/03/2026 17:20",
        "46095.722222",
    ],
)
def test_each_spelling_of_a_date(read, date):
    assert read(PLAIN.format(date))[0].fields["fields"]["created"] == "2026-03-14T17:20:00+00:00"


@pytest.mark.parametrize("date", ["2026-03-14 17:20 PST", "2026-03-14T17:20+99:00", "2999-01-01", "17:20"])
def test_a_date_that_could_be_misread_is_a_bad_row(read, date):
    assert read(PLAIN.format(date)) == [Problem("row 2", f'Created: "{date}" is not a date.')]


def test_a_date_may_have_100_characters(read):
    at_limit, past_it = (read(PLAIN.format("2026-03-14 17:20:00.".ljust(n, "0")))[0] for n in (100, 101))
    assert at_limit.fields["fields"]["created"] == "2026-03-14T17:20:00+00:00"
    assert isinstance(past_it, Problem)


def test_an_ambiguous_date_is_named_unless_another_or_the_option_settles_it(read):
    with pytest.raises(SetupError, match=r'"03/04/2026" \(Created, row 2\) is ambiguous.*--date-order'):
        read(PLAIN.format("03/04/2026"))
    for text, order in [("", "mdy"), ("Other,OPS-2,03/25/2026\n", None)]:
        assert (
            read(PLAIN.format("03/04/2026") + text, order=order)[0].fields["fields"]["created"][:10]
            == "2026-03-04"
        )
    with pytest.raises(SetupError, match="disagree"):
        read(PLAIN.format("25/03/2026") + "Other,OPS-2,03/25/2026\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title,Issue id,Created\na,1,2026-03-04", "lacks a column: Summary"),
        ("Summary,Created\n", "lacks a column: Issue key or Issue id"),
        ('Summary,Issue id,Created\n"open,1,2026-03-04\nnext,2,2026-03-04', "row 2: a quote is never closed"),
        ('Summary,Issue id,Created\n"open,1,2026-03-04\n"next",2,2026-03-04', "row 2: a quote is never"),
        ("", "is empty"),
        ("PK\x03\x04", "Save it as CSV"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(read, text, message):
    with pytest.raises(SetupError, match=message):
        read(text)


def test_bad_rows_are_listed(read):
    rows = ["Summary,Key,Created", ",A-1,2026-03-04", "b,A-2,March", "c,d,A-3,2026-03-04", "e,A-4,2026-03-04"]
    *bad, good = read("\n".join(rows))
    assert bad == [
        Problem("row 2", "Empty: Summary."),
        Problem("row 3", 'Created: "March" is not a date.'),
        Problem("row 4", "It has 4 cells, and the header 3."),
    ]
    assert good.fields["key"] == "A-4"


def test_an_offset_after_gmt_is_ahead_of_it(read):
    assert read(PLAIN.format("2026-03-14 17:20 GMT+2"))[0].fields["fields"]["created"].endswith("+02:00")
