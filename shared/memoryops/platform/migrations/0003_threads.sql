-- Finds the memories on either side of a hit.
CREATE INDEX ON memories (workspace_id, namespace, thread, occurred_at, id) WHERE thread IS NOT NULL;
