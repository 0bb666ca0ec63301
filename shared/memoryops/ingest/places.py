"""What is remembered of channels, tickets, projects and teams, for events that give only their ids."""

from collections.abc import Sequence

from memoryops.core.transaction import Transaction
from memoryops.ingest import waiting
from memoryops.ingest.effects import Access, Place
from memoryops.ingest.screening import Verdict, merged
from memoryops.platform.session import Prepared, Row

_COLUMNS = ("id", "names", "within", "threads", "access", "at")


def recall(tx: Transaction, source: str, ids: Sequence[str]) -> dict[str, Place]:
    query = Prepared(
        f"""SELECT {", ".join(_COLUMNS)} FROM unnest(%(ids)s::text[]) asked, LATERAL (
                SELECT * FROM places
                WHERE workspace_id = %(workspace_id)s AND source = %(source)s AND id = asked OFFSET 0) p"""
    )
    return {row["id"]: Place(**row) for row in tx.rows(query, source=source, ids=list(ids))} if ids else {}


def remember(tx: Transaction, source: str, verdict: Verdict) -> list[tuple[Place, Access]]:
    """Returns the places whose access has changed, each with the access that it had."""
    told = [place for place in verdict.places if place.id and _columns(place) != _nothing_of(place)]
    known = recall(tx, source, [place.id for place in told])
    news = [
        each for each in told if _columns(merged(known.get(each.id), each)) != _columns(known.get(each.id))
    ]
    changes = []
    for said in news:
        # Read again under the lock, which also waits for those who are making memories there.
        tx.lock(lock_name(source, said.id))
        before = recall(tx, source, [said.id]).get(said.id)
        place = merged(before, said)
        tx.execute(
            """INSERT INTO places AS p
               VALUES (%(workspace_id)s, %(source)s, %(id)s, %(names)s, %(is_abridged)s, %(within)s,
                       %(threads)s, %(access)s, %(at)s)
               ON CONFLICT (workspace_id, source, id) DO UPDATE
               SET (names, within, threads, access, at)
                       = (excluded.names, excluded.within, excluded.threads, excluded.access, excluded.at),
                   is_abridged = CASE WHEN %(is_named)s THEN excluded.is_abridged ELSE p.is_abridged END""",
            source=source,
            is_abridged=verdict.reason is not None and said.names is not None,
            is_named=said.names is not None,
            **_columns(place),
        )
        had = (before and before.access) or said.presumed
        if place.access not in (None, had):
            changes.append((place, had))
    waiting.wake(tx, source, [place.id for place in news])
    return changes


def lock_name(source: str, place_id: str) -> str:
    return f"place:{source}:{place_id}"


def _columns(place: Place | None) -> Row:
    return {name: getattr(place, name) for name in _COLUMNS} if place else {}


def _nothing_of(place: Place) -> Row:
    return _columns(Place(id=place.id, names=[], within=[], threads=[], at=place.at))
