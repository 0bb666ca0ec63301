"""The database's schema. `schema.sql` makes a new database, and `migrations/` upgrades an older one."""

from importlib.resources import files
from typing import Any

from psycopg import Connection

from memoryops.platform.database import connect, setting_up
from memoryops.platform.errors import SetupError
from memoryops.schema.stored_queries import install_queries

FIRST_RELEASED = 9
# The oldest schema version whose program can still work on ours. Migrations only add, so it seldom moves;
# it is what lets a failed deploy roll back.
OLDEST_READER = 9


def scripts() -> dict[int, str]:
    """The migrations, by the version that each leads to."""
    found = files(__name__).joinpath("migrations").iterdir()
    return dict(sorted((int(file.name.partition("_")[0]), file.read_text("utf-8")) for file in found))


def migrate(url: str) -> list[int]:
    """Brings the database up to date, wholly or not at all, and returns the versions that it lacked."""
    known = scripts()
    with setting_up("prepare the database"), connect(url) as connection, connection.transaction():
        applied = _applied(connection, max(known))
        missing = [version for version in range(1, max(known) + 1) if version not in applied]
        whole = files(__name__).joinpath("schema.sql").read_text("utf-8")
        for script in [known[version] for version in missing] if applied else [whole]:
            connection.execute(script)
        connection.execute(
            "INSERT INTO schema_migrations SELECT unnest(%s::integer[]), %s", [missing, OLDEST_READER]
        )
        install_queries(connection)
        return missing


def _applied(connection: Connection[dict[str, Any]], newest: int) -> set[int]:
    """Takes the migrations' lock, and refuses a database that this program cannot work on."""
    connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('memoryops migrations', 0))")
    connection.execute(
        "CREATE TABLE IF NOT EXISTS schema_migrations"
        " (version integer PRIMARY KEY, oldest_reader integer, applied_at timestamptz NOT NULL DEFAULT now())"
    )
    rows = connection.execute("SELECT * FROM schema_migrations")
    readers = {row["version"]: row["oldest_reader"] or row["version"] for row in rows}
    if max(readers.values(), default=0) > newest:
        raise SetupError(
            f"The database has schema version {max(readers)} and this program reads up to"
            f" {newest}: upgrade MemoryOps."
        )
    if max(readers, default=FIRST_RELEASED) < FIRST_RELEASED:
        raise SetupError(
            f"The database has schema version {max(readers)}, from before the first release."
            " Start MemoryOps 0.1.0 on it once, and then this version."
        )
    return set(readers)
