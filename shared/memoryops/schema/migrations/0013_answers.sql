-- `schema.sql` explains each of these.
ALTER TABLE passages ADD words bytea;

CREATE INDEX memories_by_ref ON memories (right(id::text, 9));

CREATE FUNCTION memories_ending_in(ending text) RETURNS SETOF uuid
LANGUAGE sql STABLE SECURITY DEFINER ROWS 1
BEGIN ATOMIC
    SELECT id FROM memories WHERE right(id::text, 9) = ending AND (workspace_id = current_workspace()) IS TRUE;
END;
REVOKE ALL ON FUNCTION memories_ending_in FROM PUBLIC;
GRANT EXECUTE ON FUNCTION memories_ending_in TO memoryops_app;
