"""Sealing entries into the chain. Writers take no lock; sealers take turns."""

from typing import NamedTuple

from psycopg.types.json import Jsonb

from memoryops.ledger import chain
from memoryops.ledger.chain import ChainLink
from memoryops.ledger.entries import with_details
from memoryops.ledger.heads import Heads, link_of
from memoryops.ledger.statements import Signed
from memoryops.platform.session import Row, Session, id_array

BATCH = 5000

_OURS = "SELECT * FROM ledger_entries WHERE workspace_id = %(workspace_id)s"


class Seal(NamedTuple):
    head: Signed | None
    vouched_for: int
    """How many entries are new to the head. If any are, keep it, but only after the commit."""


def seal(session: Session, heads: Heads) -> Seal:
    """Goes on from the signed head, whatever the database says: so no tampering is ever signed over."""
    lock(session)
    head = heads.latest()
    link = link_of(head)
    links: list[ChainLink] = []
    # Sealed by someone who then failed to keep the head.
    for entry in sealed(session, link.seq, BATCH):
        link = chain.after(link, entry)
        links.append(link)
    fresh = session.rows(
        with_details(f"{_OURS} AND seq IS NULL ORDER BY id LIMIT %(limit)s") + " ORDER BY id",
        limit=BATCH - len(links),
    )
    for entry in fresh:
        entry.update(details_hash=chain.details_hash(entry), prev_hash=link.hash)
        links.append(link := chain.after(link, entry))
        entry.update(link._asdict())
    if fresh:
        _save(session, fresh)
    return Seal(heads.sign("head", links) if links else head, len(links))


def lock(session: Session) -> None:
    """Waits for other sealers, since the signed heads are read outside the database."""
    session.lock("ledger")
    session.flush()


def sealed(session: Session, after: int, limit: int) -> list[Row]:
    query = with_details(f"{_OURS} AND seq > %(after)s ORDER BY seq LIMIT %(limit)s")
    return session.rows(f"{query} ORDER BY seq", after=after, limit=limit)


def count_unsealed(session: Session) -> int:
    return int(session.one(f"SELECT count(*) FROM ({_OURS} AND seq IS NULL) e")["count"])


def _save(session: Session, entries: list[Row]) -> None:
    session.execute(
        """UPDATE ledger_entries e SET (seq, details_hash, prev_hash, hash) = (
               SELECT (seal ->> 0)::bigint, seal ->> 1, seal ->> 2, seal ->> 3
               FROM (SELECT %(seals)s::jsonb -> e.id::text AS seal) given)
           WHERE id = ANY(%(ids)s::uuid[])""",
        ids=id_array(entry["id"] for entry in entries),
        seals=Jsonb(
            {
                str(entry["id"]): [entry[name] for name in ("seq", "details_hash", "prev_hash", "hash")]
                for entry in entries
            }
        ),
    )
