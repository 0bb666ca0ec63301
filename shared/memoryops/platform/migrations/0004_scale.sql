-- The dimension of the HNSW graph that holds a passage, or 0 for one that is scanned.
ALTER TABLE passages ADD graph integer NOT NULL DEFAULT 0;

UPDATE passages SET graph = vector_dims(embedding)
FROM (SELECT memory_id, ordinal, row_number() OVER (PARTITION BY workspace_id, namespace, model) FROM passages) n
WHERE (n.memory_id, n.ordinal) = (passages.memory_id, passages.ordinal) AND row_number > 2000
  AND vector_dims(embedding) IN (256, 384, 512, 768, 1024, 1536, 3072);

DO $$
DECLARE dimension integer;
BEGIN
    FOREACH dimension IN ARRAY ARRAY[256, 384, 512, 768, 1024, 1536, 3072] LOOP
        EXECUTE format(
            'CREATE INDEX passages_graph_%1$s ON passages'
            ' USING hnsw ((embedding::halfvec(%1$s)) halfvec_ip_ops) WHERE graph = %1$s', dimension);
    END LOOP;
END $$;

-- Partial, so that only a query which asks for one gets it. The planner believes that a young workspace is
-- empty, and would take any B-tree over the graph or the primary key. It cannot see through sign().
DROP INDEX passages_workspace_id_namespace_model_idx;
CREATE INDEX passages_scanned ON passages (workspace_id, namespace, model) WHERE graph = 0;
CREATE INDEX passages_graphed ON passages (workspace_id, namespace, model) WHERE sign(graph) = 1;

-- Partial for the same reason, though it holds every row: a thread's neighbours must not be sought in it.
CREATE INDEX memories_by_time ON memories (workspace_id, namespace, occurred_at) INCLUDE (id)
WHERE isfinite(occurred_at);

-- The same rule as before, in a form that no index can serve. Else a look-up by id may read a whole workspace.
ALTER POLICY tenant ON memories USING (coalesce(workspace_id = (SELECT current_workspace()), false));
ALTER POLICY tenant ON passages USING (coalesce(workspace_id = (SELECT current_workspace()), false));
ALTER POLICY tenant ON keyword_documents USING (coalesce(workspace_id = (SELECT current_workspace()), false));

-- For a job that works on several things at once.
ALTER TABLE jobs ADD further_targets uuid[] NOT NULL DEFAULT '{}';

-- Apart from the rest of the trace, in a form that is quicker to write.
ALTER TABLE retrieval_traces ADD candidates text;
