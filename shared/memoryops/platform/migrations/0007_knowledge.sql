ALTER TABLE memories ADD extracted boolean NOT NULL DEFAULT false;  -- an LLM has read this text for facts
CREATE INDEX memories_to_review ON memories (workspace_id, id) WHERE status <> 'approved';
CREATE INDEX facts_by_thread ON memories (thread, workspace_id) WHERE kind = 'fact';

-- A link that says "contradicts" is a contradiction, and stays once it is resolved so that it is not found again.
ALTER TABLE links ADD resolved_at timestamptz, ADD resolved_by text, ADD kept_id uuid;
CREATE INDEX ON links (workspace_id, id) WHERE relation = 'contradicts';
GRANT UPDATE ON links TO memoryops_app;

-- What somebody said of a subject. Facts are worked out from these, whatever order they came in.
CREATE TABLE claims (
    id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    topic bytea NOT NULL,  -- a digest of the namespace, scope and subject
    predicate text NOT NULL,
    object text,  -- null where a statement says that there is none
    statement_id uuid NOT NULL,
    effect text NOT NULL,
    is_opening boolean NOT NULL,
    valid_from timestamptz NOT NULL,
    valid_to timestamptz,
    cut_at timestamptz,  -- by an invalidation
    cut_as uuid,  -- the fact that was invalidated
    confidence double precision NOT NULL,
    evidence uuid[] NOT NULL,
    excerpt text,
    source text NOT NULL,
    thread text,
    event_id uuid,
    fact_id uuid REFERENCES memories ON DELETE CASCADE
);
CREATE INDEX ON claims (topic, predicate);
CREATE INDEX ON claims (fact_id);
CALL open_to_tenant('claims', 'SELECT, INSERT, UPDATE, DELETE');

CREATE TABLE facts (
    memory_id uuid PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    workspace_id uuid NOT NULL,
    topic bytea NOT NULL,
    subject_key text NOT NULL,
    predicate text NOT NULL,
    object_key text NOT NULL
);
CREATE INDEX ON facts (topic, predicate);
CREATE INDEX ON facts (subject_key, workspace_id);
CREATE INDEX ON facts (object_key, workspace_id);
CALL open_to_tenant('facts', 'SELECT, INSERT');

-- When a fact was true, as believed from recorded_at until retired_at. Only retired_at is ever set later.
CREATE TABLE fact_spans (
    workspace_id uuid NOT NULL,
    fact_id uuid NOT NULL REFERENCES memories ON DELETE CASCADE,
    valid_from timestamptz NOT NULL,
    valid_to timestamptz,
    superseded_by uuid,
    is_invalidated boolean NOT NULL,
    is_draft boolean NOT NULL,
    recorded_at timestamptz NOT NULL,
    retired_at timestamptz
);
CREATE INDEX ON fact_spans (fact_id);
CALL open_to_tenant('fact_spans', 'SELECT, INSERT, UPDATE (retired_at)');

CREATE TABLE entity_names (
    workspace_id uuid NOT NULL,
    entity_id uuid NOT NULL REFERENCES memories ON DELETE CASCADE,
    key text NOT NULL,
    letters text NOT NULL,  -- the name without its punctuation and accents
    name text NOT NULL,
    PRIMARY KEY (entity_id, key)
);
CREATE INDEX ON entity_names (key, workspace_id);
CREATE INDEX ON entity_names (letters, workspace_id);
CALL open_to_tenant('entity_names', 'SELECT, INSERT');

CREATE TABLE reviews (
    memory_id uuid PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    workspace_id uuid NOT NULL,
    reviewed_by text NOT NULL,
    reviewed_at timestamptz NOT NULL,
    reason text,
    forced boolean NOT NULL
);
CALL open_to_tenant('reviews', 'SELECT, INSERT');
