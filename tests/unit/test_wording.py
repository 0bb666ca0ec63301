import pytest

from memoryops.memories.wording import report_the_same, say_the_same
from tests.support.statements import DIFFERENT, SAME


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_statements_that_differ_are_no_repeats(one, other):
    assert not report_the_same(one, other)
    assert not report_the_same(other, one)


@pytest.mark.parametrize(("one", "other"), SAME)
def test_a_duplicate_is_a_repeat(one, other):
    assert report_the_same(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The import stalled because the queue was full.", "A full queue made the import stall again."),
        ("Release 1.2 failed its smoke test.", "Release 1.13 failed its smoke test."),
        ("The queue is full.", "The queue was full."),
        ("The limit is 20.", "The limit is 50."),
    ],
)
def test_another_build_or_number_can_be_a_repeat_but_is_no_duplicate(one, other):
    assert (report_the_same(one, other), say_the_same(one, other)) == (True, False)
