"""Which governance a new memory gets, and which memories may be sent to a cloud model."""

from collections.abc import Collection, Sequence
from uuid import UUID

from psycopg.types.json import Jsonb

from memoryops.core.caller import Caller
from memoryops.core.policy import UNREGULATED, Defaults, Governance, stacked, strictest
from memoryops.core.transaction import Transaction
from memoryops.platform.errors import Conflict
from memoryops.platform.session import Prepared
from memoryops.search.visibility import MEMORIES_BY_IDS


class Governor:
    """Knows the defaults of some namespaces and sources."""

    def __init__(self, tx: Transaction, namespaces: Collection[str], sources: Collection[str]) -> None:
        rows = tx.tuples(
            Prepared(
                """SELECT 'namespace', name, governance FROM namespaces
                   WHERE workspace_id = %(workspace_id)s AND name = ANY(%(names)s::text[])
                   UNION ALL
                   SELECT 'source', source, governance FROM integrations
                   WHERE workspace_id = %(workspace_id)s AND source = ANY(%(sources)s::text[])"""
            ),
            names=list(namespaces),
            sources=list(sources),
        )
        self._defaults = {(kind, name): Defaults(**block).at(tx.now) for kind, name, block in rows if block}

    def block(self, namespace: str, source: str | None, own: Governance | None) -> Governance | None:
        return stacked(
            [self._defaults.get(("namespace", namespace)), self._defaults.get(("source", source)), own]
        )


def as_stored(block: Governance | None) -> Jsonb | None:
    return Jsonb(block.model_dump(mode="json")) if block else None


def inherited(tx: Transaction, ids: Sequence[UUID]) -> Governance | None:
    """For a record that is made from these. Raises Conflict if they have no use in common."""
    query = Prepared(f"SELECT governance FROM {MEMORIES_BY_IDS} WHERE governance IS NOT NULL")
    blocks = tx.column(query, ids=list(ids)) if ids else []
    return strictest([Governance(**block) for block in blocks]) if blocks else None


def inherit_more(tx: Transaction, memory_id: UUID, evidence: Sequence[UUID]) -> None:
    """For a record that has taken words from further evidence."""
    if block := inherited(tx, evidence):
        pass_on(tx, memory_id, block, and_itself=True)


def pass_on(tx: Transaction, memory_id: UUID, block: Governance, *, and_itself: bool = False) -> None:
    """Tightens all that was made from a memory. Where the two have no use in common, this block wins."""
    made = tx.tuples(
        """WITH RECURSIVE made (id) AS (
               SELECT %(id)s UNION SELECT source_id FROM made JOIN links ON target_id = made.id
               WHERE relation IN ('derived_from', 'merged_from'))
           SELECT id, governance FROM memories WHERE id = ANY(ARRAY(TABLE made))
             AND (id <> %(id)s OR %(and_itself)s)
           ORDER BY id FOR NO KEY UPDATE""",
        id=memory_id,
        and_itself=and_itself,
    )
    for each, stored in made:
        own = Governance(**stored or {})
        try:
            tighter = strictest([own, block])
        except Conflict:
            tighter = strictest([block])
        query = "UPDATE memories SET governance = %(block)s WHERE id = %(id)s"
        tx.execute(query, id=each, block=as_stored(stacked([own, tighter])))


def check_hold(caller: Caller, before: Governance | None, after: Governance | None) -> None:
    if bool(before and before.legal_hold) != bool(after and after.legal_hold):
        caller.require("admin", "governance.legal_hold")


def sendable(tx: Transaction, provider: str, model: str | None) -> str:
    """For a row of `memories m`: whether its text may go to this provider, which is a name of ours."""
    if tx.models.setup.config.policy_mode != "strict" or tx.services.providers.is_local(provider, model):
        return "true"
    return f"""(m.governance IS NOT NULL AND (
        coalesce(m.governance ->> 'data_class', 'public') IN {UNREGULATED} OR EXISTS (
            SELECT FROM approvals a
            WHERE a.workspace_id = m.workspace_id AND a.data_class = m.governance ->> 'data_class'
              AND (a.provider = '{provider}') IS NOT FALSE
              AND a.revoked_at IS NULL AND (a.expires_at > %(now)s) IS NOT FALSE)))"""


def embeddable(tx: Transaction) -> str:
    choice = tx.models.setup.serving_embedding
    return sendable(tx, choice.provider, choice.model)


def readable_by_llm(tx: Transaction) -> str:
    config = tx.models.setup.config
    return sendable(tx, config.llm_provider, config.llm_model)


def withheld(tx: Transaction, ids: Collection[UUID], condition: str) -> set[UUID]:
    """Those of which a condition from above is false."""
    if condition == "true":
        return set()
    return set(tx.column(f"SELECT id FROM {MEMORIES_BY_IDS} WHERE NOT {condition}", ids=list(ids)))
