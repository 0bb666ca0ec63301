"""Looks for a word wherever the system could have left it."""

import base64
import re


def places_with(system, word):
    """Tables are discovered, and bytes are read as text too."""
    places = set()
    for table in system.tables():
        for row in system.sql(f"SELECT * FROM {table}"):
            places |= {
                f"{table}.{column}"
                for column, value in row.items()
                if word.encode() in _decoded(str(value).encode()).lower()
            }
    files = (file for file in system.services.settings.data_dir.rglob("*") if file.is_file())
    return places | {str(file) for file in files if word.encode() in _decoded(file.read_bytes()).lower()}


def _decoded(data):
    """A spooled delivery's body is in base64."""
    bodies = re.findall(rb'"json":"([\w=+/-]+)"', data)
    return b" ".join([data, *map(base64.urlsafe_b64decode, bodies)])
