"""The login that the functions use. It can take the application's role, and do nothing else."""

from psycopg import sql

from memoryops.platform.database import connect


def ensure_login(owner_url: str, user: str, password: str) -> None:
    with connect(owner_url) as connection, connection.transaction():
        name = sql.Identifier(user)
        if connection.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [user]).fetchone() is None:
            connection.execute(sql.SQL("CREATE ROLE {} LOGIN NOINHERIT").format(name))
        # Hashed here, so that the password cannot reach the server's log.
        verifier = connection.pgconn.encrypt_password(password.encode(), user.encode(), b"scram-sha-256")
        connection.execute(sql.SQL("ALTER ROLE {} PASSWORD {}").format(name, verifier.decode()))
        connection.execute(sql.SQL("GRANT memoryops_app TO {}").format(name))
