"""The hash chain, free of I/O: what a hash covers, and where a run of entries breaks."""

from collections.abc import Iterable
from typing import NamedTuple

from memoryops.ledger.entries import DETAILS
from memoryops.platform.canonical import sha256_of
from memoryops.platform.session import Row

_COVERED = (
    *("workspace_id", "id", "actor", "action", "operation", "target_type", "target_id", "error"),
    *("request_id", "occurred_at", "details_hash"),
)


class ChainLink(NamedTuple):
    seq: int
    hash: str


GENESIS = ChainLink(0, "0" * 64)


class Break(NamedTuple):
    seq: int
    reason: str


def after(previous: ChainLink, entry: Row) -> ChainLink:
    """The link that an entry makes. Neither its own `seq` nor its own hashes are trusted."""
    covered = {name: entry[name] for name in _COVERED} | {
        "seq": previous.seq + 1,
        "prev_hash": previous.hash,
        "versions": list(entry["versions"].items()),
        "duration_us": round(entry["duration_ms"] * 1000),
    }
    return ChainLink(previous.seq + 1, sha256_of(covered))


def details_hash(entry: Row) -> str | None:
    return sha256_of({name: entry[name] for name in ("salt", *DETAILS)}) if entry["salt"] else None


def follow(start: ChainLink, entries: Iterable[Row]) -> tuple[ChainLink, Break | None]:
    """The last sound link, and what is wrong with the entry after it."""
    link = start
    for entry in entries:
        if fault := _fault(link, entry):
            return link, Break(link.seq + 1, fault)
        link = ChainLink(entry["seq"], entry["hash"])
    return link, None


def _fault(previous: ChainLink, entry: Row) -> str | None:
    if entry["seq"] != previous.seq + 1:
        return "The entry is missing."
    try:
        if entry["prev_hash"] != previous.hash or entry["hash"] != after(previous, entry).hash:
            return "The entry does not match its hash."
        if details_hash(entry) not in (None, entry["details_hash"]):
            return "The entry's details do not match their hash."
    except (AttributeError, TypeError, ValueError, OverflowError):
        return "The entry cannot be read."
    return None
