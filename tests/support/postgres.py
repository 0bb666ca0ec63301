from contextlib import contextmanager

from memoryops.platform.database import connect
from memoryops_runtime.postgres import running_postgres


@contextmanager
def prepared_postgres(programs, folder):
    """A server that skips the disk, and asks the deployment's two logins for their passwords."""
    with running_postgres(programs, folder) as postgres:
        rules = folder / "postgres" / "pg_hba.conf"
        rules.write_text(f"local all memoryops_login,memoryops_owner scram-sha-256\n{rules.read_text()}")
        with connect(postgres.url) as connection:
            connection.execute("ALTER SYSTEM SET fsync = off")
            connection.execute("SELECT pg_reload_conf()")
        yield postgres
