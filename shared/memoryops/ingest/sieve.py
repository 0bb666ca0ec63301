"""Takes erased words and people out of any source's JSON. Free of I/O.

One person's words are in more events than their own: each comment on an issue carries the issue.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from memoryops.ingest.effects import ERASED
from memoryops.ingest.git import GIT, identity
from memoryops.ingest.payload import Json
from memoryops.ingest.quoting import Quotes
from memoryops.ingest.source import Source
from memoryops.memories import erased
from memoryops.memories.phrases import phrases_in

# What names a record alike in every event that carries it, the surest first.
_ANCHORS = ("html_url", "ts", "key", "id")
_PROSE = {
    *("title", "summary", "description", "body", "body_text", "body_html", "content", "text", "message"),
    "fallback",
}
_LAYOUT = {"blocks", "attachments", "files", "bodyData", "descriptionData", "message_blocks"}
# Where a forwarded message says who wrote it.
_BYLINE = {"author_id", "author_name", "author_subname", "author_link", "author_icon", "footer", "pretext"}
_AUTHORS = ("user", "author", "reporter", "creator", "author_id")
_PEOPLE = {
    *_AUTHORS,
    *("sender", "actor", "owner", "pusher", "committer", "updateAuthor", "merged_by", "closed_by", "member"),
    *("assignee", "assignees", "requested_reviewer", "requested_reviewers", "users", "reply_users"),
    *("userId", "assigneeId", "creatorId", "item_user", "parent_user_id", "user_profile"),
    *("from", "fromString", "to", "toString"),
}
_NAMES = (
    *("id", "accountId", "key", "login", "username", "name", "displayName", "display_name", "real_name"),
    *("email", "emailAddress"),
)


_SHORTEST_PHRASE = 4


class Utterance(NamedTuple):
    """A part of a payload that has words of its own."""

    fields: Json
    anchor: object

    @property
    def marks(self) -> list[bytes]:
        return [erased.of_words(self.anchor, words) for words in prose_of(self.fields).values()]

    @property
    def blanked(self) -> Json:
        layout = {name for name in self.fields.keys() & _LAYOUT if not _is_paths(self.fields[name])}
        return self.fields | dict.fromkeys(
            [*prose_of(self.fields), *layout, *self.fields.keys() & _BYLINE], ERASED
        )


@dataclass(frozen=True)
class Sieve:
    source: Source
    has_words: Callable[[bytes], object]
    has_person: Callable[[bytes], object]

    def sift(self, payload: Json) -> Json:
        rest = self._sift(payload)
        # A reply may quote a record that it carries, and that never was a memory.
        blanked = prose_in(payload) - prose_in(rest) if rest != payload else set()
        own = {mark for text in blanked for mark in phrases_in(text, shortest=_SHORTEST_PHRASE)}
        sifted: Json = Quotes(lambda mark: mark in own or self.has_words(mark), self.has_person).cut(rest)
        return sifted

    def _sift(self, value: Any, name: str = "", anchor: object = None) -> Any:
        if isinstance(value, list):
            return [self._sift(item, name, anchor) for item in value]
        is_account = name in _PEOPLE or (isinstance(value, dict) and "profile" in value)
        if is_account and self._is_erased(value, name):
            return dict.fromkeys(sorted(value.keys() & _NAMES), ERASED) if isinstance(value, dict) else ERASED
        if not isinstance(value, dict):
            return value
        record = Utterance(value, _anchor(value, anchor))
        if prose_of(value) and (
            any(map(self.has_words, record.marks))
            or any(self._is_erased(value.get(each), each) for each in _AUTHORS)
        ):
            value = record.blanked
        return {name: self._sift(member, name, record.anchor) for name, member in value.items()}

    def _is_erased(self, account: object, field: str) -> bool:
        return any(map(self.has_person, self._marks_of(account, field))) if account else False

    def _marks_of(self, account: object, field: str) -> Iterator[bytes]:
        """Where there is an id, a name counts for nothing: a stranger may have the same."""
        source = self.source
        given = account if isinstance(account, dict) else {"name": account}
        texts = {name: text for name in _NAMES if isinstance(text := given.get(name), str) and text}
        yield from map(erased.of_person, texts.values())
        # GitHub gives the login of a push's pusher as its name.
        id_fields = ["name"] if field == "pusher" else source.account_fields
        if own_id := next((texts[name] for name in id_fields if name in texts), None):
            yield erased.of_account(source.name, own_id)
        if source.has_commits:
            if "login" not in texts and "name" in texts:
                yield erased.of_account(GIT.name, identity(texts["name"], texts.get("email", "")))
        elif own_id is None or given is not account:
            yield from (
                mark for text in texts.values() for mark in erased.of_anyone_called(source.name, text)
            )


def marks_in(source: Source, payload: Json) -> set[bytes]:
    """All that a sieve could ask about."""
    asked: set[bytes] = set()
    Sieve(source, asked.add, asked.add).sift(payload)
    return asked


def records_in(value: object, anchor: object = None) -> Iterator[Utterance]:
    if isinstance(value, list):
        for item in value:
            yield from records_in(item, anchor)
    elif isinstance(value, dict):
        record, prose = Utterance(value, _anchor(value, anchor)), prose_of(value)
        if prose:
            yield record
        for name in value.keys() - prose.keys():
            yield from records_in(value[name], record.anchor)


def prose_in(payload: Json) -> set[str]:
    return {
        words
        for record in records_in(payload)
        for words in prose_of(record.fields).values()
        if isinstance(words, str)
    }


def prose_of(fields: Json) -> Json:
    """Jira Cloud's may be a tree."""
    return {
        name: words
        for name in fields.keys() & _PROSE
        if (words := fields[name]) not in ("", ERASED)
        and (isinstance(words, str) or (isinstance(words, dict) and words.get("type") == "doc"))
    }


def _anchor(fields: Json, above: object) -> object:
    own = next(filter(None, map(fields.get, _ANCHORS)), None)
    # The comments of a Jira export have no ids.
    return own or ([above, fields.get("created")] if "body" in fields else above)


def _is_paths(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
