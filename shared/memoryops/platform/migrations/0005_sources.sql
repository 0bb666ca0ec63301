-- A rotated secret still holds for a while.
ALTER TABLE integrations ADD previous_secret bytea, ADD previous_until timestamptz;
GRANT UPDATE ON integrations TO memoryops_app;

-- Refused deliveries, by the hour, so that strangers cannot grow it.
CREATE TABLE refusals (
    workspace_id uuid NOT NULL,
    source text NOT NULL,
    hour timestamptz NOT NULL,
    deliveries integer NOT NULL,
    last_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, source, hour),
    FOREIGN KEY (workspace_id, source) REFERENCES integrations ON DELETE CASCADE
);
CALL open_to_tenant('refusals', 'SELECT, INSERT, UPDATE, DELETE');

-- Where a back-filled record goes. It is null for a webhook, whose integration decides.
ALTER TABLE raw_events ADD namespace text;
CREATE INDEX ON raw_events (workspace_id, id);

-- One record may now be a memory in each of several namespaces.
ALTER TABLE source_records
    DROP CONSTRAINT source_records_workspace_id_record_original_key,
    ADD wording bytea,  -- a digest of the title and text that the memory has from its source
    ADD repeat_name text,  -- shared by the notices that this memory can take in
    ADD importance double precision;  -- before reactions
UPDATE source_records r SET importance = m.importance_score FROM memories m WHERE m.id = r.memory_id;

-- Every name under which a source's record finds its memory.
CREATE TABLE record_names (
    workspace_id uuid NOT NULL,
    name text NOT NULL,
    memory_id uuid NOT NULL REFERENCES memories ON DELETE CASCADE,
    is_alias boolean NOT NULL,  -- a memory has several names of its own only if it folds repeats
    PRIMARY KEY (memory_id, name)
);
INSERT INTO record_names SELECT workspace_id, record, memory_id, false FROM source_records;
CREATE INDEX ON record_names (workspace_id, name);
CALL open_to_tenant('record_names', 'SELECT, INSERT');

-- Deletions and reactions are kept, since either may arrive before what it is about.
CREATE TABLE deleted_records (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    name text NOT NULL,
    PRIMARY KEY (workspace_id, name)
);
CALL open_to_tenant('deleted_records', 'SELECT, INSERT');

CREATE TABLE deleted_threads (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    thread text NOT NULL,
    prefix text NOT NULL,
    spared text[] NOT NULL,
    until timestamptz
);
CREATE INDEX ON deleted_threads (workspace_id, thread);
CALL open_to_tenant('deleted_threads', 'SELECT, INSERT');

CREATE TABLE reactions (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    namespace text NOT NULL,
    record text NOT NULL,
    mark text NOT NULL,
    is_present boolean NOT NULL,
    at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, namespace, record, mark)
);
CALL open_to_tenant('reactions', 'SELECT, INSERT, UPDATE');

-- What a source calls its people and channels.
CREATE TABLE directory (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    namespace text NOT NULL,
    id text NOT NULL,
    name text NOT NULL,
    PRIMARY KEY (workspace_id, namespace, id)
);
CALL open_to_tenant('directory', 'SELECT, INSERT, UPDATE');

-- The tickets, pull requests, threads and commits that a memory is part of, or mentions.
CREATE TABLE mentions (
    workspace_id uuid NOT NULL,
    namespace text NOT NULL,
    key text NOT NULL,
    is_subject boolean NOT NULL,
    memory_id uuid NOT NULL REFERENCES memories ON DELETE CASCADE,
    PRIMARY KEY (memory_id, key)
);
INSERT INTO mentions
SELECT workspace_id, namespace, substr(key, 8), kind = 'event' AND lower(thread) LIKE '%:' || substr(key, 8), id
FROM memories, unnest(entity_keys) key WHERE key LIKE 'ticket:%' AND (kind <> 'event' OR thread IS NOT NULL);
CREATE INDEX ON mentions (key, workspace_id, namespace, is_subject, memory_id);
CALL open_to_tenant('mentions', 'SELECT, INSERT, DELETE');
