"""The schema, as numbered SQL files applied in order under a lock."""

from importlib.resources import files

from memoryops.platform.database import connect, setting_up
from memoryops.platform.errors import SetupError

# The oldest schema version whose program can still work on ours. Migrations only add, so it seldom moves;
# it is what lets a failed deploy roll back.
OLDEST_READER = 8


def scripts() -> dict[int, str]:
    found = (file for file in files(__name__).iterdir() if file.name.endswith(".sql"))
    return dict(sorted((int(file.name.partition("_")[0]), file.read_text("utf-8")) for file in found))


def migrate(url: str) -> list[int]:
    """Brings the database up to date, wholly or not at all, and returns the versions applied."""
    known = scripts()
    with setting_up("prepare the database"), connect(url) as connection, connection.transaction():
        connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('memoryops migrations', 0))")
        connection.execute(
            "CREATE TABLE IF NOT EXISTS schema_migrations"
            " (version integer PRIMARY KEY, oldest_reader integer,"
            " applied_at timestamptz NOT NULL DEFAULT now())"
        )
        rows = connection.execute("SELECT * FROM schema_migrations")
        applied = {row["version"]: row["oldest_reader"] or row["version"] for row in rows}
        if max(applied.values(), default=0) > max(known):
            raise SetupError(
                f"The database has schema version {max(applied)} and this program reads up to"
                f" {max(known)}: upgrade MemoryOps."
            )
        missing = [version for version in known if version not in applied]
        for version in missing:
            connection.execute(known[version])
            connection.execute("INSERT INTO schema_migrations VALUES (%s, %s)", [version, OLDEST_READER])
        return missing
