"""The tags and entities in use."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from memoryops.core.caller import Caller
from memoryops.core.fields import Label, Text
from memoryops.core.operation import Audited, operation
from memoryops.core.paging import Order, Page, PageRequest, fetch_page
from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction
from memoryops.domain.entities import EntityType, entity_key
from memoryops.domain.kinds import PLAIN_KINDS
from memoryops.domain.visibility import MemoryFilters, Visibility
from memoryops.ledger.entries import Subject
from memoryops.memories.models import ScopedRead

TagType = Literal["tag", EntityType]

_MOST_USED_FIRST = Order(
    {"rank": Annotated[int, Field(gt=-(2**63), lt=0)], "name": Text, "type": TagType}, "asc"
)


class TagsRequest(PageRequest, MemoryFilters, ScopedRead):
    type: TagType | None = None
    prefix: Label | None = Field(None, description="Only those whose value starts so, in any case.")


class TagCount(Reply):
    name: str = Field(
        description="A tag, for `tags`; or an entity as `type:value`, for the `entities` filter."
    )
    type: TagType
    count: int = Field(description="How many memories a list with that filter would give.")


@operation("tag.list", "SEARCH", role="reader")
def list_tags(tx: Transaction, caller: Caller, request: TagsRequest) -> Audited[Page[TagCount]]:
    """List a namespace's tags and entities, the most used first."""
    reach = caller.confine(request.reach)
    visibility = Visibility(reach, request.model_copy(update={"kinds": request.kinds or PLAIN_KINDS}))
    rows, cursor = fetch_page(
        tx,
        request,
        _MOST_USED_FIRST,
        f"""SELECT name, type, count(*), -count(*) AS rank FROM memories m, LATERAL (
                SELECT tag AS name, 'tag' AS type, lower(tag) AS value FROM unnest(tags) tag
                UNION ALL
                SELECT key, split_part(key, ':', 1), substr(key, strpos(key, ':') + 1)
                FROM unnest(entity_keys) key
                WHERE strpos(key, ':') > 0 AND split_part(key, ':', 1) = ANY(%(entity_types)s)) used
            WHERE {visibility.where} AND type = coalesce(%(type)s, type)
              AND (starts_with(value, lower(%(prefix)s)) OR starts_with(value, %(folded)s))
            GROUP BY name, type""",
        entity_types=list(get_args(EntityType)),
        type=request.type,
        prefix=request.prefix or "",
        folded=entity_key(request.prefix or ""),
        **visibility.values,
    )
    subject = Subject("namespace", namespace=reach.namespace, user_id=reach.user_id)
    return Page[TagCount](items=[TagCount(**row) for row in rows], next_cursor=cursor), subject
