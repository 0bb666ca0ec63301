-- `schema.sql` explains each of these.
ALTER TABLE passages ADD words bytea STORAGE EXTERNAL;

-- Stored passages gain their words in the background, and serve without them until then.
INSERT INTO jobs (id, workspace_id, kind, priority, created_at, resend_at)
SELECT gen_random_uuid(), workspace_id, 'embed_workspace', 'bulk', created_at, created_at
FROM workspaces WHERE deleted_at IS NULL;

CREATE INDEX memories_by_ref ON memories (right(id::text, 9));

CREATE FUNCTION memories_ending_in(ending text) RETURNS SETOF uuid
LANGUAGE sql STABLE SECURITY DEFINER ROWS 1
BEGIN ATOMIC
    SELECT id FROM memories WHERE right(id::text, 9) = ending AND (workspace_id = current_workspace()) IS TRUE;
END;
REVOKE ALL ON FUNCTION memories_ending_in FROM PUBLIC;
GRANT EXECUTE ON FUNCTION memories_ending_in TO memoryops_app;
