CREATE EXTENSION IF NOT EXISTS vector;

-- Every transaction takes this role. It owns nothing, so row-level security applies to it.
DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'memoryops_app') THEN
        CREATE ROLE memoryops_app NOLOGIN;
    END IF;
    IF NOT pg_has_role('memoryops_app', 'SET') THEN
        GRANT memoryops_app TO CURRENT_USER;
    END IF;
END $$;

CREATE FUNCTION current_workspace() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
RETURN nullif(current_setting('memoryops.workspace', true), '')::uuid;

-- Gives the application these rights on a table, for the rows of the current workspace only.
CREATE PROCEDURE open_to_tenant(relation regclass, rights text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', relation);
    EXECUTE format('CREATE POLICY tenant ON %s USING (workspace_id = current_workspace())', relation);
    EXECUTE format('GRANT %s ON %s TO memoryops_app', rights, relation);
END $$;

-- Workspaces

CREATE TABLE workspaces (
    workspace_id uuid PRIMARY KEY,
    name text NOT NULL,
    config jsonb NOT NULL,  -- only what an admin set, so that defaults can move
    embedding_model text NOT NULL,
    idempotency_digest bytea UNIQUE,
    created_at timestamptz NOT NULL,
    deleted_at timestamptz
);
CALL open_to_tenant('workspaces', 'SELECT, INSERT, UPDATE, DELETE');

CREATE TABLE api_keys (
    id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    name text NOT NULL,
    prefix text NOT NULL,
    lookup bytea NOT NULL UNIQUE,
    secret_hash text NOT NULL,
    role text NOT NULL,
    namespace text,
    agent_id text,
    user_id text,
    created_at timestamptz NOT NULL,
    expires_at timestamptz,
    last_used_at timestamptz,
    revoked_at timestamptz
);
CREATE INDEX ON api_keys (workspace_id, id);
CALL open_to_tenant('api_keys', 'SELECT, INSERT, UPDATE');

CREATE TABLE integrations (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    source text NOT NULL,
    encrypted_secret bytea NOT NULL,
    namespace text NOT NULL,
    include text[] NOT NULL,
    exclude text[] NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, source)
);
CALL open_to_tenant('integrations', 'SELECT, INSERT, DELETE');

-- Unlogged: losing a minute's counts in a crash costs less than a disk write per request.
CREATE UNLOGGED TABLE request_counts (
    workspace_id uuid NOT NULL,
    bucket text NOT NULL,
    second timestamptz NOT NULL,
    requests integer NOT NULL,
    PRIMARY KEY (workspace_id, bucket, second)
);
CALL open_to_tenant('request_counts', 'SELECT, INSERT, UPDATE, DELETE');

CREATE TABLE idempotent_replies (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    key_digest bytea NOT NULL,
    request_digest bytea NOT NULL,
    reply text,  -- null where the reply held a secret
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, key_digest)
);
CREATE INDEX ON idempotent_replies (workspace_id, expires_at);
CALL open_to_tenant('idempotent_replies', 'SELECT, INSERT, UPDATE, DELETE');

-- Memories

CREATE TABLE namespaces (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    name text NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, name)
);
CALL open_to_tenant('namespaces', 'SELECT, INSERT');

CREATE TABLE memories (
    id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL,
    namespace text NOT NULL,
    agent_id text,
    user_id text,
    repo text,
    memory_type text NOT NULL,
    kind text NOT NULL,
    status text NOT NULL,
    content text NOT NULL,
    summary text,
    source text NOT NULL,
    source_ref text,
    url text,
    actor text,
    thread text,
    entities jsonb NOT NULL,
    entity_keys text[] NOT NULL,  -- the spellings by which a filter can name those entities
    tags text[] NOT NULL,
    metadata json NOT NULL,  -- not jsonb, which would reorder keys and write 1e308 out in full
    governance jsonb,
    importance_score double precision NOT NULL,
    importance_overridden boolean NOT NULL DEFAULT false,
    decay_score double precision NOT NULL,
    pinned boolean NOT NULL DEFAULT false,
    version integer NOT NULL DEFAULT 1,
    edited_by text NOT NULL,
    source_events uuid[] NOT NULL,
    embedding_id uuid,
    embedding_model text,
    token_count integer NOT NULL,
    superseded_by uuid REFERENCES memories ON DELETE SET NULL,
    superseded_at timestamptz,
    occurred_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    last_accessed_at timestamptz,
    expires_at timestamptz,
    deleted_at timestamptz,
    access_count integer NOT NULL DEFAULT 0,
    FOREIGN KEY (workspace_id, namespace) REFERENCES namespaces ON DELETE CASCADE
) WITH (fillfactor = 90);  -- room for access counts to change without touching the indexes
CREATE INDEX ON memories (workspace_id, namespace, created_at, id);
CREATE INDEX ON memories (workspace_id, id);
CREATE INDEX ON memories (superseded_by) WHERE superseded_by IS NOT NULL;
CALL open_to_tenant('memories', 'SELECT, INSERT, UPDATE, DELETE');

-- Versions that an edit replaced. The current one is the memory itself.
CREATE TABLE memory_versions (
    workspace_id uuid NOT NULL,
    memory_id uuid NOT NULL REFERENCES memories ON DELETE CASCADE,
    version integer NOT NULL,
    content text NOT NULL,
    tags text[] NOT NULL,
    importance_score double precision NOT NULL,
    pinned boolean NOT NULL,
    edited_by text NOT NULL,
    edited_at timestamptz NOT NULL,
    replaced_at timestamptz NOT NULL,
    PRIMARY KEY (memory_id, version)
);
CALL open_to_tenant('memory_versions', 'SELECT, INSERT');

-- Search

CREATE TABLE keyword_documents (
    memory_id uuid PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    workspace_id uuid NOT NULL,
    namespace text NOT NULL,
    length integer NOT NULL,
    frequencies jsonb NOT NULL
);
CALL open_to_tenant('keyword_documents', 'SELECT, INSERT, DELETE');

-- No foreign key: it would need a second index as large as the first.
CREATE TABLE postings (
    workspace_id uuid NOT NULL,
    memory_id uuid NOT NULL,
    frequency integer NOT NULL,
    length integer NOT NULL,
    namespace text NOT NULL,
    term text COLLATE "C" NOT NULL,
    PRIMARY KEY (workspace_id, namespace, term, memory_id) INCLUDE (frequency, length)
);
CALL open_to_tenant('postings', 'SELECT, INSERT, DELETE');

-- Writers append here and the sweep folds the rows, so that no write waits for a shared counter.
CREATE TABLE corpus_changes (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    namespace text NOT NULL,
    documents bigint NOT NULL,
    length bigint NOT NULL
);
CREATE INDEX ON corpus_changes (workspace_id, namespace);
CALL open_to_tenant('corpus_changes', 'SELECT, INSERT, DELETE');

CREATE TABLE passages (
    memory_id uuid NOT NULL REFERENCES memories ON DELETE CASCADE,
    ordinal integer NOT NULL,
    workspace_id uuid NOT NULL,
    namespace text NOT NULL,
    model text NOT NULL,
    embedding halfvec STORAGE MAIN NOT NULL,
    PRIMARY KEY (memory_id, ordinal)
);
CREATE INDEX ON passages (workspace_id, namespace, model);
CALL open_to_tenant('passages', 'SELECT, INSERT, DELETE');

CREATE TABLE retrieval_traces (
    query_id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    namespace text NOT NULL,
    agent_id text,
    user_id text,
    trace text NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON retrieval_traces (workspace_id, expires_at);
CALL open_to_tenant('retrieval_traces', 'SELECT, INSERT, DELETE');

-- Ingest

CREATE TABLE raw_events (
    id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    source text NOT NULL,
    event_type text NOT NULL,
    delivery_id text,
    digest bytea NOT NULL,
    payload bytea NOT NULL,
    received_at timestamptz NOT NULL,
    UNIQUE (workspace_id, source, digest)
);
CREATE INDEX ON raw_events (workspace_id, source, received_at);
CALL open_to_tenant('raw_events', 'SELECT, INSERT, DELETE');
CREATE POLICY immutable ON raw_events AS RESTRICTIVE FOR DELETE
    USING (EXISTS (SELECT FROM workspaces WHERE deleted_at IS NOT NULL));

-- Whether an event made a memory is decided after it is stored, and may change when it is sent again.
CREATE TABLE event_outcomes (
    event_id uuid PRIMARY KEY REFERENCES raw_events ON DELETE CASCADE,
    workspace_id uuid NOT NULL,
    remembered boolean NOT NULL
);
CREATE INDEX ON event_outcomes (workspace_id) WHERE NOT remembered;
CALL open_to_tenant('event_outcomes', 'SELECT, INSERT, UPDATE');

-- Which memory tells of which record at a source, so that an edit there finds it.
CREATE TABLE source_records (
    memory_id uuid PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    workspace_id uuid NOT NULL,
    record text NOT NULL,
    original bytea,  -- a digest of the first wording; null while only edits have arrived
    revised_at timestamptz,
    UNIQUE NULLS NOT DISTINCT (workspace_id, record, original)
);
CALL open_to_tenant('source_records', 'SELECT, INSERT, UPDATE');

-- The slow path. A finished job's row is deleted.

CREATE TABLE jobs (
    id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    kind text NOT NULL,
    target_id uuid,
    priority text NOT NULL,
    attempts integer NOT NULL DEFAULT 0,
    error text,
    created_at timestamptz NOT NULL,
    resend_at timestamptz NOT NULL,
    failed_at timestamptz  -- set on a dead letter
);
CREATE INDEX ON jobs (workspace_id, resend_at);
CREATE INDEX ON jobs (id) WHERE error IS NOT NULL;
CALL open_to_tenant('jobs', 'SELECT, INSERT, UPDATE, DELETE');

-- The ledger. Entries hold no content or personal details, and outlive their workspace.

CREATE TABLE ledger_entries (
    id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    operation text NOT NULL,
    target_type text,
    target_id text,
    versions jsonb NOT NULL,  -- memory id -> the version written or returned
    error text,
    duration_ms real NOT NULL,
    request_id text NOT NULL,
    occurred_at timestamptz NOT NULL
);
CREATE INDEX ON ledger_entries (workspace_id, id);
CALL open_to_tenant('ledger_entries', 'SELECT, INSERT');

CREATE TABLE ledger_details (
    entry_id uuid PRIMARY KEY REFERENCES ledger_entries,
    workspace_id uuid NOT NULL,
    namespace text,
    user_id text,
    session_id text,
    diff jsonb
);
CREATE INDEX ON ledger_details (workspace_id);
CALL open_to_tenant('ledger_details', 'SELECT, INSERT, DELETE');

-- These look across workspaces. None returns a tenant's content.

CREATE FUNCTION key_workspace(key_lookup bytea) RETURNS uuid LANGUAGE sql STABLE SECURITY DEFINER
RETURN (SELECT workspace_id FROM api_keys WHERE lookup = key_lookup);

CREATE FUNCTION workspace_ids() RETURNS SETOF uuid LANGUAGE sql STABLE SECURITY DEFINER
BEGIN ATOMIC SELECT workspace_id FROM workspaces; END;

CREATE FUNCTION jobs_are_failing() RETURNS boolean LANGUAGE sql STABLE SECURITY DEFINER
RETURN EXISTS (SELECT FROM jobs WHERE error IS NOT NULL);

REVOKE ALL ON ROUTINE open_to_tenant, key_workspace, workspace_ids, jobs_are_failing FROM PUBLIC;
GRANT EXECUTE ON FUNCTION key_workspace, workspace_ids, jobs_are_failing TO memoryops_app;
