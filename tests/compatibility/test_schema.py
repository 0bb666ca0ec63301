"""A database that is migrated from a release ends with the schema that a new one gets from `schema.sql`."""

import shutil

from memoryops.platform.database import connect
from memoryops.schema import migrate
from tests.compatibility import stored

# The owner's rights are left out, since a dump's owner is whoever loads it.
CATALOGUE = {
    "tables": """SELECT relname, relpersistence, relrowsecurity, reloptions FROM pg_class
                 WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace""",
    "columns": """SELECT table_name, column_name,
                         row_number() OVER (PARTITION BY table_name ORDER BY ordinal_position),
                         udt_name, is_nullable, column_default, collation_name
                  FROM information_schema.columns WHERE table_schema = 'public'""",
    "indexes": "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'",
    "constraints": """SELECT conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint
                      WHERE connamespace = 'public'::regnamespace""",
    "policies": "SELECT * FROM pg_policies",
    # A dump regroups a condition's brackets.
    "triggers": "SELECT translate(pg_get_triggerdef(oid), '()', '') FROM pg_trigger WHERE NOT tgisinternal",
    "functions": """SELECT pg_get_functiondef(oid), has_function_privilege('public', oid, 'EXECUTE'),
                           has_function_privilege('memoryops_app', oid, 'EXECUTE') AS by_us
                    FROM pg_proc
                    WHERE pronamespace::regnamespace::text IN ('public', 'queries') AND prokind <> 'a'""",
    "rights": """SELECT table_name, '' AS column_name, privilege_type FROM information_schema.table_privileges
                 WHERE grantee = 'memoryops_app'
                 UNION SELECT table_name, column_name, privilege_type
                 FROM information_schema.column_privileges
                 WHERE grantee = 'memoryops_app'""",
}


def described(url):
    with connect(url) as connection:
        return {
            (part, *map(str, row.values()))
            for part, query in CATALOGUE.items()
            for row in connection.execute(query)
        }


def test_the_migrations_produce_the_readable_schema(settings, new_database, tmp_path):
    shutil.unpack_archive(stored.STORED / "0.1.0-database-9.zip", tmp_path)
    upgraded = new_database("")
    stored.run_postgres_program(
        settings, "psql", "-X1q", "-v", "ON_ERROR_STOP=1", "-f", tmp_path / stored.DUMP, upgraded
    )
    migrate(upgraded)
    new = described(new_database())
    assert {part for part, *_ in new} == CATALOGUE.keys()
    assert described(upgraded) ^ new == set()
