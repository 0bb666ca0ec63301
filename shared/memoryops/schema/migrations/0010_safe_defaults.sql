-- Events that were sent before a namespace was deleted or pruned are read again if they are sent again.
ALTER TABLE namespaces ADD emptied_at timestamptz, ADD pruned_at timestamptz;
UPDATE namespaces n SET emptied_at = deleted_at, pruned_at = (
    SELECT max(deleted_at) FROM memories
    WHERE workspace_id = n.workspace_id AND namespace = n.name AND deleted_because = 'pruned');
ALTER TABLE event_outcomes ADD resent_at timestamptz;

-- Pruning used to be on by default. This job undoes it where nobody chose it.
INSERT INTO jobs (id, workspace_id, kind, priority, created_at, resend_at)
SELECT gen_random_uuid(), workspace_id, 'recover', 'bulk', created_at, created_at
FROM workspaces WHERE deleted_at IS NULL;
GRANT DELETE ON tombstones TO memoryops_app;

-- What is private at its source

ALTER TABLE integrations ADD private boolean NOT NULL DEFAULT false;

-- What earlier events said of a channel, ticket, project or team. Later ones may give only its id.
CREATE TABLE places (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    source text NOT NULL,
    id text NOT NULL,
    names text[],
    is_abridged boolean NOT NULL DEFAULT false,  -- it was left out, so `names` has only the patterns that matched
    within text[],
    threads text[] NOT NULL DEFAULT '{}',
    access text,
    at timestamptz,  -- since when it has had that access
    PRIMARY KEY (workspace_id, source, id)
);
INSERT INTO places (workspace_id, source, id, threads)
SELECT n.workspace_id, 'jira', substring(name FROM '[0-9]+'), array_agg(DISTINCT thread)
FROM record_names n JOIN memories m ON m.id = n.memory_id
WHERE name ~ '^jira:[0-9]+/opened$' AND thread IS NOT NULL GROUP BY 1, 3;
CALL open_to_tenant('places', 'SELECT, INSERT, UPDATE');

-- Deliveries that a filter cannot judge until it knows their place's name. They are encrypted.
CREATE TABLE waiting_deliveries (
    id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    source text NOT NULL,
    place text NOT NULL,
    arrival text NOT NULL,
    received_at timestamptz NOT NULL,
    due_at timestamptz NOT NULL
);
CREATE INDEX ON waiting_deliveries (workspace_id, source, place);
CALL open_to_tenant('waiting_deliveries', 'SELECT, INSERT, UPDATE, DELETE');

-- What is deleted at its source

GRANT DELETE ON memory_versions, record_names, deleted_records, deleted_threads TO memoryops_app;

-- Anything can be emptied. Only an erasure's marks allow a part to stay.
CREATE OR REPLACE FUNCTION erase_from_event(event_id uuid, remains bytea) RETURNS void LANGUAGE sql SECURITY DEFINER
BEGIN ATOMIC
    UPDATE raw_events SET payload = remains, erased_at = now()
    WHERE id = event_id AND workspace_id = current_workspace()
      AND (remains = '{}' OR EXISTS (SELECT FROM erasure_marks WHERE workspace_id = current_workspace()));
END;
