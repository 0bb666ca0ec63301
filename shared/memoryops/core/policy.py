"""A record's governance, and the policy under which a read is made. `permits()` in SQL applies it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from memoryops.core.fields import Label, UpperMoment
from memoryops.core.schema import Input, Reply, Request
from memoryops.platform.errors import Conflict

PolicyMode = Literal["standard", "strict"]
DataClass = Annotated[Label, AfterValidator(str.lower)]

UNREGULATED = ("public", "internal")
"""Any other data class is regulated, so that a misspelt one errs on the safe side."""

# For a row of `memories m`. The transaction binds its policy.
PERMITTED = "permits(m.governance, %(policy_mode)s, %(policy_purpose)s, %(policy_jurisdiction)s, %(now)s)"
HELD = "coalesce(m.governance -> 'legal_hold' = 'true', false)"
# It holds even for a read with no policy. A write can still extend a retention, and a hold outlasts one.
RETAINED = f"""(NOT %(is_read)s OR {HELD}
    OR ((m.governance ->> 'retain_until')::timestamptz > %(now)s) IS NOT FALSE)"""


class Governance(Input):
    purposes: list[Label] = Field([], max_length=50, description="A read must state one. With none, any may.")
    retain_until: UpperMoment | None = Field(None, description="Then it is denied to reads, and deleted.")
    legal_hold: bool = Field(False, description="It blocks erasure and purging, and needs the admin role.")
    jurisdiction: Label | None = None
    data_class: DataClass | None = Field(None, description="Any but `public` and `internal` is regulated.")

    def has_lapsed(self, now: datetime) -> bool:
        """Whether its retention has ended, with no hold to keep the record."""
        return self.retain_until is not None and self.retain_until <= now and not self.legal_hold

    def over(self, other: "Governance | None") -> "Governance":
        """These fields where they were given, and the other's elsewhere."""
        given = {name: getattr(self, name) for name in self.model_fields_set}
        return other.model_copy(update=given) if other else self


class Defaults(Governance):
    retain_days: int | None = Field(None, ge=1, le=36_500, description="From when a record is stored.")

    @model_validator(mode="after")
    def _has_one_retention(self) -> Self:
        if self.retain_days and self.retain_until:
            raise ValueError("retain_days: cannot go with retain_until")
        return self

    def at(self, now: datetime) -> Governance:
        given = self.model_dump(exclude_defaults=True, exclude={"retain_days"})
        until = {"retain_until": now + timedelta(days=self.retain_days)} if self.retain_days else {}
        return Governance.model_validate(given | until)


def stacked(layers: Iterable[Governance | None]) -> Governance | None:
    """Later layers win, field by field, but none lifts a hold. None if nothing is left to say."""
    block = Governance()
    for layer in filter(None, layers):
        block = layer.over(block).model_copy(update={"legal_hold": block.legal_hold or layer.legal_hold})
    return block if block.model_dump(exclude_defaults=True) else None


def strictest(sources: Sequence[Governance]) -> Governance:
    """For a record that is made from these. A hold stays with the record that it was put on."""
    limited = [each.purposes for each in sources if each.purposes]
    purposes = [name for name in next(iter(limited), []) if all(name in each for each in limited)]
    places = {each.jurisdiction.lower(): each.jurisdiction for each in sources if each.jurisdiction}
    classes = {each.data_class for each in sources if each.data_class}
    classes = classes - {*UNREGULATED} or classes - {"public"} or classes
    clashes = {
        "purposes": limited and not purposes,
        "jurisdiction": len(places) > 1,
        "data_class": len(classes) > 1,
    }
    for name in filter(clashes.get, clashes):
        raise Conflict(f"These memories differ in governance.{name}, so no one record can be made of them.")
    found: dict[str, Any] = {
        "purposes": purposes,
        "retain_until": min(filter(None, (each.retain_until for each in sources)), default=None),
        "jurisdiction": next(iter(places.values()), None),
        "data_class": next(iter(classes), None),
    }
    return Governance(**{name: value for name, value in found.items() if value})


class PurposeRequest(Request):
    purpose: Label | None = Field(None, description="A record that lists purposes is shown only for those.")
    jurisdiction: Label | None = Field(None, description="For strict mode. The default is the workspace's.")


class Decision(Reply):
    decision: Literal["allow"] = Field("allow", description="A denied record is never a hit.")
    mode: PolicyMode
    purpose: str | None
    reason: str


@dataclass(frozen=True)
class Policy:
    mode: PolicyMode
    purpose: str | None = None
    jurisdiction: str | None = None

    @property
    def values(self) -> dict[str, str | None]:
        """What PERMITTED needs bound."""
        return {f"policy_{name}": value for name, value in vars(self).items()}

    def decision(self, governance: Governance | None) -> Decision:
        """On a record that it permits."""
        return Decision(mode=self.mode, purpose=self.purpose, reason=self._reason(governance))

    def _reason(self, governance: Governance | None) -> str:
        if governance is None:
            return "It has no governance."
        reason = f"It allows {'this' if governance.purposes else 'any'} purpose."
        if governance.retain_until:
            reason += f" It is retained until {governance.retain_until.date()}."
        if self.mode == "strict" and governance.jurisdiction:
            reason += " Its jurisdiction matches."
        return reason
