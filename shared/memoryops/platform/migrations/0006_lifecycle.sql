-- The embedding model that still serves, while the workspace's memories get the vectors of its new one.
ALTER TABLE workspaces ADD outgoing_embedding jsonb;
ALTER TABLE passages DROP CONSTRAINT passages_pkey, ADD PRIMARY KEY (memory_id, model, ordinal);

ALTER TABLE memories
    DROP embedding_model,
    ADD summary_by text,
    ADD deleted_because text,
    ADD released uuid[] NOT NULL DEFAULT '{}',  -- what it superseded until it was deleted
    ADD kept_apart boolean NOT NULL DEFAULT false,  -- taken out of a merge, so that clustering leaves it
    ADD feedback integer NOT NULL DEFAULT 0;  -- the sum of its ratings
UPDATE memories SET deleted_because = 'request' WHERE deleted_at IS NOT NULL;

-- A comma cannot be part of a filter's value in a URL.
UPDATE memories
SET entity_keys = ARRAY(SELECT btrim(regexp_replace(key, '[,\s]+', ' ', 'g')) FROM unnest(entity_keys) key)
WHERE array_to_string(entity_keys, '') ~ '[,\s]';

-- The row stays, since its memories can be restored.
ALTER TABLE namespaces ADD description text, ADD deleted_at timestamptz;
GRANT UPDATE ON namespaces TO memoryops_app;

CREATE TABLE links (
    id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL,
    source_id uuid NOT NULL REFERENCES memories ON DELETE CASCADE,
    relation text NOT NULL,
    target_id uuid NOT NULL REFERENCES memories ON DELETE CASCADE,
    created_by text NOT NULL,
    created_at timestamptz NOT NULL,
    UNIQUE (source_id, relation, target_id)
);
CREATE INDEX ON links (target_id, relation);
CALL open_to_tenant('links', 'SELECT, INSERT, DELETE');

CREATE TABLE ratings (
    workspace_id uuid NOT NULL,
    memory_id uuid NOT NULL REFERENCES memories ON DELETE CASCADE,
    query_id uuid NOT NULL,
    rating integer NOT NULL,
    PRIMARY KEY (memory_id, query_id)
);
CALL open_to_tenant('ratings', 'SELECT, INSERT, UPDATE');

-- What is left of a source's record once its memory is purged, so that no replay brings it back.
CREATE TABLE tombstones (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    name bytea NOT NULL,  -- a digest of the namespace and the record's name
    original bytea,
    events uuid[] NOT NULL
);
CREATE INDEX ON tombstones (name);
CALL open_to_tenant('tombstones', 'SELECT, INSERT');

-- Documents

CREATE TABLE documents (
    id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL,
    namespace text NOT NULL,
    project text COLLATE "C" NOT NULL,
    path text COLLATE "C" NOT NULL,
    version integer NOT NULL,
    held text,  -- an autosave that came too soon after the last version
    held_by text,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    deleted_at timestamptz,
    UNIQUE (workspace_id, namespace, project, path),
    FOREIGN KEY (workspace_id, namespace) REFERENCES namespaces ON DELETE CASCADE
);
CREATE INDEX ON documents (workspace_id) WHERE held IS NOT NULL;
CALL open_to_tenant('documents', 'SELECT, INSERT, UPDATE, DELETE');

CREATE TABLE document_versions (
    id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL,
    document_id uuid NOT NULL REFERENCES documents ON DELETE CASCADE,
    version integer NOT NULL,
    content text NOT NULL,
    sha256 text NOT NULL,
    title text,
    save_type text NOT NULL,
    saved_by text NOT NULL,
    saved_at timestamptz NOT NULL,
    UNIQUE (document_id, version)
);
CALL open_to_tenant('document_versions', 'SELECT, INSERT');

CREATE TABLE artifacts (
    workspace_id uuid NOT NULL,
    version_id uuid NOT NULL REFERENCES document_versions ON DELETE CASCADE,
    type text NOT NULL,
    content text NOT NULL,
    made_by text NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (version_id, type)
);
CALL open_to_tenant('artifacts', 'SELECT, INSERT');

-- A section that an edit leaves alone stays the same memory.
CREATE TABLE chunks (
    memory_id uuid PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    workspace_id uuid NOT NULL,
    document_id uuid NOT NULL REFERENCES documents ON DELETE CASCADE
);
CREATE INDEX ON chunks (document_id);
CALL open_to_tenant('chunks', 'SELECT, INSERT');
