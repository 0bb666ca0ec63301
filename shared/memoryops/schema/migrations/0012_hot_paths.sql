-- `schema.sql` explains each of these.
CREATE SCHEMA queries;
GRANT USAGE ON SCHEMA queries TO memoryops_app;

CREATE FUNCTION begin_as(workspace uuid, is_durable boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('role', 'memoryops_app', true),
            set_config('memoryops.workspace', coalesce(workspace::text, ''), true),
            set_config('synchronous_commit', is_durable::text, true),
            set_config('statement_timeout', '25s', true),
            set_config('timezone', 'UTC', true),
            set_config('jit', 'off', true),
            set_config('enable_seqscan', 'off', true),
            set_config('hnsw.iterative_scan', 'relaxed_order', true),
            set_config('hnsw.ef_search', '100', true);
END $$;

ALTER TABLE retrieval_traces ADD packed bytea;

CREATE FUNCTION ids_named(target_id text, versions json) RETURNS uuid[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT named::uuid FROM (SELECT target_id UNION ALL SELECT json_object_keys(versions)) n (named)
                 WHERE pg_input_is_valid(named, 'uuid'));
END $$;
CREATE INDEX ledger_by_ids ON ledger_entries USING gin (ids_named(target_id, versions)) WITH (fastupdate = off);

CREATE FUNCTION entries_about(ids uuid[]) RETURNS TABLE (entry_id uuid, occurred_at timestamptz)
LANGUAGE sql STABLE SECURITY DEFINER ROWS 10
BEGIN ATOMIC
    SELECT id, occurred_at FROM ledger_entries
    WHERE ids_named(target_id, versions) && ids AND (workspace_id = current_workspace()) IS TRUE;
END;
REVOKE ALL ON FUNCTION entries_about FROM PUBLIC;
GRANT EXECUTE ON FUNCTION entries_about TO memoryops_app;
