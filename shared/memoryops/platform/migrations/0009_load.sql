-- The same rule, in a form that no index can serve. Else a job may read its workspace's whole backlog,
-- an edit all its postings, and a webhook all its events.
ALTER POLICY tenant ON jobs USING (coalesce(workspace_id = (SELECT current_workspace()), false));
ALTER POLICY tenant ON postings USING (coalesce(workspace_id = (SELECT current_workspace()), false));
ALTER POLICY tenant ON raw_events USING (coalesce(workspace_id = (SELECT current_workspace()), false));
ALTER POLICY tenant ON record_names USING (coalesce(workspace_id = (SELECT current_workspace()), false));
ALTER POLICY tenant ON tombstones USING (coalesce(workspace_id = (SELECT current_workspace()), false));

-- Set once the key has passed Argon2id, so that no other process need run it again.
ALTER TABLE api_keys ADD proof bytea;
