-- The ledger's chain. The application may seal an entry once, and can never change a sealed one.
ALTER TABLE ledger_entries
    ALTER versions TYPE json,  -- which keeps the order in which memories were returned
    ALTER duration_ms TYPE double precision USING round(duration_ms::numeric, 3),
    ADD seq bigint,
    ADD details_hash text,
    ADD prev_hash text,
    ADD hash text;
DROP INDEX ledger_entries_workspace_id_id_idx;
CREATE INDEX ON ledger_entries (workspace_id, occurred_at, id) INCLUDE (operation, error, duration_ms);
CREATE UNIQUE INDEX ledger_sealed ON ledger_entries (workspace_id, seq) WHERE seq IS NOT NULL;
CREATE INDEX ledger_unsealed ON ledger_entries (workspace_id, id) WHERE seq IS NULL;
GRANT UPDATE (seq, details_hash, prev_hash, hash) ON ledger_entries TO memoryops_app;
CREATE POLICY sealed_once ON ledger_entries AS RESTRICTIVE FOR UPDATE USING (seq IS NULL) WITH CHECK (true);
CREATE POLICY born_unsealed ON ledger_entries AS RESTRICTIVE FOR INSERT WITH CHECK (seq IS NULL);

ALTER TABLE ledger_details
    ADD tags text[] NOT NULL DEFAULT '{}',
    ADD name text,  -- of an operation that a client reported
    ADD message text,  -- and its error
    ADD salt uuid NOT NULL DEFAULT gen_random_uuid(),
    DROP CONSTRAINT ledger_details_entry_id_fkey,
    ADD FOREIGN KEY (entry_id) REFERENCES ledger_entries ON DELETE CASCADE;

-- One row for each value by which the history can be filtered.
CREATE TABLE ledger_keys (
    workspace_id uuid NOT NULL,
    key bigint NOT NULL,
    occurred_at timestamptz NOT NULL,
    entry_id uuid NOT NULL,
    PRIMARY KEY (workspace_id, key, occurred_at, entry_id)
);
INSERT INTO ledger_keys
SELECT DISTINCT e.workspace_id,
       ('x' || left(encode(sha256(convert_to(term, 'UTF8')), 'hex'), 16))::bit(64)::bigint, occurred_at, id
FROM ledger_entries e LEFT JOIN ledger_details d ON d.entry_id = e.id, unnest(
    ARRAY['operation ' || operation, 'name ' || action, 'actor ' || actor, 'error ' || error,
          CASE WHEN error IS NOT NULL THEN 'success false' END, 'about ' || target_id,
          'namespace ' || namespace, 'user_id ' || user_id, 'session_id ' || session_id]
    || ARRAY(SELECT 'about ' || json_object_keys(versions))) term
WHERE term IS NOT NULL;
CALL open_to_tenant('ledger_keys', 'SELECT, INSERT, DELETE');

-- The one way to remove entries: only past the workspace's retention, by the database's own clock.
CREATE FUNCTION expire_entries(up_to bigint) RETURNS void LANGUAGE sql SECURITY DEFINER
BEGIN ATOMIC
    DELETE FROM ledger_entries WHERE workspace_id = current_workspace() AND seq <= up_to AND occurred_at < (
        SELECT now() - interval '1 day' * (config ->> 'history_retention_days')::integer FROM workspaces
        WHERE workspace_id = current_workspace() AND (config ->> 'history_retention_days')::integer >= 1);
END;

-- A purged workspace's last entries are still to be sealed.
CREATE OR REPLACE FUNCTION workspace_ids() RETURNS SETOF uuid LANGUAGE sql STABLE SECURITY DEFINER
BEGIN ATOMIC
    SELECT workspace_id FROM workspaces UNION SELECT workspace_id FROM ledger_entries WHERE seq IS NULL;
END;

-- Policy

ALTER TABLE namespaces ADD governance jsonb;
ALTER TABLE integrations ADD governance jsonb;

-- Whether a read may see a record. A read with no mode is not policed.
CREATE FUNCTION permits(governance jsonb, mode text, purpose text, jurisdiction text, at timestamptz)
RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE RETURN CASE
    WHEN mode IS NULL THEN true
    WHEN governance IS NULL THEN mode <> 'strict'
    ELSE (governance -> 'purposes' = '[]' OR governance -> 'purposes' ? coalesce(purpose, '')) IS NOT FALSE
        AND ((governance ->> 'retain_until')::timestamptz > at) IS NOT FALSE
        AND (mode <> 'strict'
             OR (lower(governance ->> 'jurisdiction') = lower(coalesce(jurisdiction, ''))) IS NOT FALSE)
END;

CREATE OR REPLACE TRIGGER revise BEFORE UPDATE OF
    namespace, agent_id, user_id, repo, memory_type, kind, status, content, source, actor, entity_keys, tags,
    importance_score, pinned, embedding_id, superseded_at, occurred_at, expires_at, deleted_at, governance
ON memories FOR EACH ROW EXECUTE FUNCTION revise();

CREATE TABLE approvals (
    id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    data_class text NOT NULL,
    provider text,
    reason text,
    approved_by text NOT NULL,
    approved_at timestamptz NOT NULL,
    expires_at timestamptz,
    revoked_at timestamptz
);
CREATE INDEX ON approvals (workspace_id, id);
CALL open_to_tenant('approvals', 'SELECT, INSERT, UPDATE (revoked_at)');

-- Assets

ALTER TABLE memories ADD asset jsonb;  -- the newest, while it still describes the memory

CREATE FUNCTION unwrap() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.asset := NULL;
    RETURN NEW;
END $$;

CREATE TRIGGER unwrap BEFORE UPDATE ON memories FOR EACH ROW WHEN (OLD.asset IS NOT NULL AND
    (OLD.content, OLD.tags, OLD.actor, OLD.url, OLD.thread, OLD.occurred_at, OLD.metadata::text)
    IS DISTINCT FROM (NEW.content, NEW.tags, NEW.actor, NEW.url, NEW.thread, NEW.occurred_at, NEW.metadata::text)
) EXECUTE FUNCTION unwrap();

CREATE TABLE assets (
    workspace_id uuid NOT NULL,
    memory_id uuid NOT NULL REFERENCES memories ON DELETE CASCADE,
    asset_version integer NOT NULL,
    memory_version integer NOT NULL,
    metadata json NOT NULL,
    content_hash text NOT NULL,
    metadata_hash text NOT NULL,
    verification_status text NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (memory_id, asset_version)
);
CALL open_to_tenant('assets', 'SELECT, INSERT, UPDATE (verification_status, metadata)');

CREATE TABLE anchors (
    workspace_id uuid NOT NULL,
    memory_id uuid NOT NULL,
    id uuid NOT NULL,
    asset_version integer NOT NULL,
    target text NOT NULL,
    location text,
    proof json NOT NULL,
    anchored_at timestamptz NOT NULL,
    PRIMARY KEY (memory_id, id),
    FOREIGN KEY (memory_id, asset_version) REFERENCES assets ON DELETE CASCADE
);
CALL open_to_tenant('anchors', 'SELECT, INSERT');

-- Erasure

-- Digests of what was erased, by which it is known if it comes again.
CREATE TABLE erasure_marks (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    digest bytea NOT NULL,
    erased_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, digest)
);
CALL open_to_tenant('erasure_marks', 'SELECT, INSERT, UPDATE');

CREATE TABLE erasures (
    id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    receipt json NOT NULL
);
CREATE INDEX ON erasures (workspace_id, id);
CALL open_to_tenant('erasures', 'SELECT, INSERT');

-- An erased event keeps its digest, so that a redelivery is still a duplicate.
ALTER TABLE raw_events ADD erased_at timestamptz;

CREATE FUNCTION erase_from_event(event_id uuid, remains bytea) RETURNS void LANGUAGE sql SECURITY DEFINER
BEGIN ATOMIC
    UPDATE raw_events SET payload = remains, erased_at = now()
    WHERE id = event_id AND workspace_id = current_workspace()
      AND EXISTS (SELECT FROM erasure_marks WHERE workspace_id = current_workspace());
END;

GRANT UPDATE (content) ON memory_versions TO memoryops_app;
GRANT DELETE ON directory, reactions TO memoryops_app;

-- Export and import

ALTER TABLE fact_spans ADD id uuid NOT NULL DEFAULT gen_random_uuid(), ADD PRIMARY KEY (fact_id, id);
DROP INDEX fact_spans_fact_id_idx;
ALTER TABLE tombstones ADD id uuid NOT NULL DEFAULT gen_random_uuid(), ADD PRIMARY KEY (workspace_id, id);
ALTER TABLE deleted_threads ADD id uuid NOT NULL DEFAULT gen_random_uuid(), ADD PRIMARY KEY (workspace_id, id);

-- Which of these ids are in use, and whether here. An import gives another id to a record whose own is taken.
CREATE FUNCTION ids_in_use(ids uuid[]) RETURNS TABLE (id uuid, is_ours boolean) LANGUAGE sql STABLE SECURITY DEFINER
BEGIN ATOMIC
    SELECT id, workspace_id = current_workspace() FROM (
        SELECT id, workspace_id FROM memories UNION ALL SELECT id, workspace_id FROM documents
        UNION ALL SELECT id, workspace_id FROM document_versions UNION ALL SELECT id, workspace_id FROM links
        UNION ALL SELECT id, workspace_id FROM claims) records
    WHERE id = ANY(ids);
END;

REVOKE ALL ON FUNCTION expire_entries, erase_from_event, ids_in_use FROM PUBLIC;
GRANT EXECUTE ON FUNCTION expire_entries, erase_from_event, ids_in_use TO memoryops_app;
