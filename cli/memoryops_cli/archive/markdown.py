"""A note as Obsidian reads it. A user's text never becomes a link, an embed or a script."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence

_ACTIVE = re.compile(r"<[A-Za-z!/%?]|!\[|\[\[|%%|`\$?=|(```|~~~)\s*(dataview|query)|\][(:]\s*+(?!https?:)")
_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)
# What JSON leaves bare, and YAML refuses or takes for the end of a line.
_NOT_YAML = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def file_stem(title: str, record_id: str) -> str:
    """ASCII and lower case, so that it is the same name on every file system and in every zip."""
    letters = unicodedata.normalize("NFKD", title[:200]).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall(r"[a-z0-9]+", letters))[:48].strip("-")
    return f"{slug or 'note'}-{record_id.replace('-', '')[-16:]}"


def note(properties: Mapping[str, object], text: str, links: Sequence[tuple[str, str]]) -> str:
    """`links` are relations, each with the path of a note."""
    front = [f"{name}: {_yaml(value)}" for name, value in properties.items() if value not in (None, [], "")]
    listed = [f"- {relation.replace('_', ' ')}: [[{path}]]" for relation, path in links]
    parts = [
        "\n".join(["---", *front, "---"]),
        _inert(text),
        *(["## Links", "\n".join(listed)] if links else []),
    ]
    return "\n\n".join(parts) + "\n"


def _inert(text: str) -> str:
    if not _ACTIVE.search(text) and len(_FENCE.findall(text)) % 2 == 0:
        return text
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _yaml(value: object) -> str:
    return _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
