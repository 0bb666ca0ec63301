"""Roles, which belong to the server and so are no part of a dump."""

from typing import Any

from psycopg import Connection, sql

from memoryops.platform.database import connect


def ensure_role(connection: Connection[Any]) -> None:
    """The application's role, as `schema.sql` makes it."""
    if connection.execute("SELECT 1 FROM pg_roles WHERE rolname = 'memoryops_app'").fetchone() is None:
        connection.execute("CREATE ROLE memoryops_app NOLOGIN")
    if connection.execute("SELECT 1 WHERE pg_has_role('memoryops_app', 'SET')").fetchone() is None:
        connection.execute("GRANT memoryops_app TO CURRENT_USER")


def ensure_login(owner_url: str, user: str, password: str) -> None:
    """The login that the functions use. It can take the application's role, and do nothing else."""
    with connect(owner_url) as connection, connection.transaction():
        name = sql.Identifier(user)
        if connection.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [user]).fetchone() is None:
            connection.execute(sql.SQL("CREATE ROLE {} LOGIN NOINHERIT").format(name))
        # Hashed here, so that the password cannot reach the server's log.
        verifier = connection.pgconn.encrypt_password(password.encode(), user.encode(), b"scram-sha-256")
        connection.execute(sql.SQL("ALTER ROLE {} PASSWORD {}").format(name, verifier.decode()))
        connection.execute(sql.SQL("GRANT memoryops_app TO {}").format(name))
