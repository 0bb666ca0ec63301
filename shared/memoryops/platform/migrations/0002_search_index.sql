-- What OpenSearch holds of each memory. A memory is confirmed while the two numbers are equal.
-- A revision is a time, so that it still rises after the database is restored from a backup.
CREATE FUNCTION next_revision(previous bigint) RETURNS bigint LANGUAGE sql
RETURN greatest(previous + 1, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint);

ALTER TABLE memories
    ADD revision bigint NOT NULL DEFAULT next_revision(0),
    ADD indexed_revision bigint NOT NULL DEFAULT 0;
CREATE INDEX ON memories (workspace_id, id) WHERE revision <> indexed_revision;

-- A trigger, so that no write can forget.
CREATE FUNCTION revise() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.revision := next_revision(OLD.revision);
    RETURN NEW;
END $$;

CREATE TRIGGER revise BEFORE UPDATE OF
    namespace, agent_id, user_id, repo, memory_type, kind, status, content, source, actor, entity_keys, tags,
    importance_score, pinned, embedding_id, superseded_at, occurred_at, expires_at, deleted_at
ON memories FOR EACH ROW EXECUTE FUNCTION revise();

-- A workspace's OpenSearch indexes: the one that serves, and the one being built to replace it.
CREATE TABLE search_indexes (
    workspace_id uuid PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    live text,
    live_model text,
    mark bigint,  -- counts the writes to the live index, which holds the same number
    building text,
    building_model text,
    copied_to uuid
);
CALL open_to_tenant('search_indexes', 'SELECT, INSERT, UPDATE');

CREATE INDEX ON jobs (workspace_id, kind) WHERE kind <> 'embed_memory';
