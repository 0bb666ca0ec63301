import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from memoryops.platform import migrations
from memoryops.platform.database import Database, connect
from memoryops.platform.errors import SetupError
from memoryops.platform.migrations import migrate, scripts
from memoryops_cli.runtime.downloads import install_postgres
from memoryops_cli.runtime.postgres import running_postgres
from tests.support import github
from tests.support.client import ME, ok


def test_migrations_apply_once_even_when_started_together(new_database):
    url = new_database("")
    with ThreadPoolExecutor(3) as threads:
        assert sorted(threads.map(migrate, [url] * 3)) == [[], [], list(scripts())]


def test_a_newer_database_is_refused_unless_it_says_that_we_can_read_it(system):
    system.sql("INSERT INTO schema_migrations VALUES (9998, 1)")
    assert migrate(system.database_url) == []
    system.sql("INSERT INTO schema_migrations (version) VALUES (9999)")
    with pytest.raises(SetupError, match=r"schema version 9999.*upgrade"):
        migrate(system.database_url)


def test_the_vectors_of_a_large_namespace_move_into_the_graph(new_database, monkeypatch):
    older = new_database("")
    with monkeypatch.context() as patch:
        first_three = dict(list(scripts().items())[:3])
        patch.setattr(migrations, "scripts", lambda: first_three)
        migrate(older)
    with connect(older) as connection:
        connection.execute("SET session_replication_role = replica")  # Passages, without their memories.
        connection.execute(
            """INSERT INTO passages
               SELECT uuidv7(), 0, %s, 'default', 'model', array_fill(n, ARRAY[384])::halfvec
               FROM generate_series(1, 2003) n""",
            [uuid.uuid4()],
        )
        migrate(older)
        counts = connection.execute("SELECT graph, count(*) FROM passages GROUP BY 1 ORDER BY 1").fetchall()
    assert counts == [{"graph": 0, "count": 2000}, {"graph": 384, "count": 3}]


def test_a_malformed_url_is_not_repeated():
    with pytest.raises(SetupError, match="not a PostgreSQL URL") as failure:
        migrate("postgres:/user:hunter2@nowhere")
    assert "hunter2" not in str(failure.value)


def test_an_owner_that_is_no_superuser_can_migrate_and_serve(server, new_database):
    owner = f"owner_{uuid.uuid4().hex}"
    with connect(server.url) as connection:
        connection.execute(
            f"CREATE ROLE {owner} LOGIN; GRANT memoryops_app TO {owner} WITH ADMIN OPTION, SET FALSE"
        )
    url = new_database(f"OWNER {owner}")
    with connect(url) as connection:
        connection.execute("CREATE EXTENSION vector")
    url = make_conninfo(url, user=owner)
    migrate(url)
    with closing(Database(lambda: [url])) as database, database.begin(None) as connection:
        assert connection.execute("SELECT current_user").fetchone() == {"current_user": "memoryops_app"}


def test_a_connection_that_died_while_idle_is_replaced(system, team):
    assert system.sql(
        """SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
           WHERE datname = current_database() AND backend_type = 'client backend'
             AND pid <> pg_backend_pid()"""
    )
    ok(team.get(ME))


def test_a_swallowed_error_is_not_reported_as_a_commit(system, team):
    with (
        pytest.raises(RuntimeError, match="swallowed"),
        system.transaction(team) as tx,
        suppress(psycopg.Error),
    ):
        tx.execute("SELECT 1 / 0")


def test_after_a_failover_the_old_writer_is_left_for_the_new_one(system, team, settings, tmp_path):
    """The old writer comes back as a real replica, on the address that the process last used."""
    with running_postgres(install_postgres(settings), tmp_path) as demoted:
        migrate(demoted.url)
        addresses = [demoted.url]
        system.services.database.close()
        system.swap(database=Database(lambda: addresses))
        assert ok(team.get("/health/ready"))["checks"]["database"] == "ok"
        demoted.stop()
        (tmp_path / "postgres" / "standby.signal").touch()
        demoted.start()
        assert ok(team.get("/health/ready"), 503)["checks"]["database"] == "failing"
        addresses[:] = [system.database_url]
        team.remember("written to the new writer")


def test_no_statement_is_long_enough_to_pin_a_proxys_connection(team, monkeypatch):
    lengths, real = [], psycopg.Cursor.execute

    def measure(cursor, query, *arguments, **options):
        lengths.append(len(query.replace("%s", "$1234")))  # As it is sent.
        return real(cursor, query, *arguments, **options)

    monkeypatch.setattr(psycopg.Cursor, "execute", measure)
    team.remember_many([f"note {n}" for n in range(500)])
    assert 10_000 < max(lengths) < 16_384


def test_a_webhook_memory_from_before_version_5_is_still_known_and_linked(system, team):
    team.connect_github()
    ok(team.deliver("issues", github.event("opened", issue=github.issue())))
    system.sql(
        """DROP TABLE refusals, record_names, deleted_records, deleted_threads;
           DROP TABLE reactions, directory, mentions;
           ALTER TABLE integrations DROP previous_secret, DROP previous_until;
           ALTER TABLE raw_events DROP namespace;
           ALTER TABLE source_records DROP wording, DROP repeat_name, DROP importance,
               ADD UNIQUE NULLS NOT DISTINCT (workspace_id, record, original);
           DELETE FROM schema_migrations WHERE version = 5"""
    )
    assert migrate(system.database_url) == [5]
    assert team.retrieve("OPS-12")["memories"][0]["score_breakdown"]["link"] == 1
    ok(team.deliver("issues", github.event("edited", issue=github.issue(body="Mended."))))
    assert [memory["version"] for memory in team.memories()] == [2]
