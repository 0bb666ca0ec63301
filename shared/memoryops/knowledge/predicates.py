"""How predicates are spelled, and the words by which a question asks for those that the sources give."""

import re
from collections.abc import Set
from typing import Annotated

from pydantic import AfterValidator

from memoryops.core.fields import Caption

_ASKED_BY = {
    "assignee": "assignee assignees assigned own owns owned owner owners responsible handling working",
    "status": "status state progress open closed done resolved finished merged",
    "priority": "priority urgent urgency severity",
    "label": "label labels labeled labelled tagged",
    "reviewer": "reviewer reviewers reviewed reviewing reviews",
    "merged_by": "merged merger",
    "merged_into": "merged branch",
    "fixes": "fix fixes fixed closes resolves",
}


def spelled(predicate: str) -> str:
    return re.sub(r"[\s-]+", "_", predicate.strip().casefold())


def asked_for(words: Set[str]) -> list[str]:
    return [predicate for predicate, asking in _ASKED_BY.items() if not words.isdisjoint(asking.split())]


Predicate = Annotated[Caption, AfterValidator(spelled)]
