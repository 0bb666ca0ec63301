-- What `memoryops sync` needs to tell a folder that is behind from one that was changed.

-- NULL where it equals sha256.
ALTER TABLE document_versions ADD source_sha256 text;

-- When a document last left a path, by deletion or rename. It outlasts the purge, so it holds no name.
CREATE TABLE document_removals (
    workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    namespace text NOT NULL,
    project text COLLATE "C" NOT NULL,
    path_sha256 text COLLATE "C" NOT NULL,
    removed_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, namespace, project, path_sha256)
);
CALL open_to_tenant('document_removals', 'SELECT, INSERT, UPDATE');

-- A renamed document's old chunks still name the path that it had.
INSERT INTO document_removals
SELECT workspace_id, namespace, project, encode(sha256(convert_to(path, 'UTF8')), 'hex'), max(removed_at)
FROM (
    SELECT workspace_id, namespace, project, path, deleted_at FROM documents
    UNION ALL
    SELECT d.workspace_id, d.namespace, d.project, m.source_ref, m.superseded_at
    FROM documents d JOIN chunks c ON c.document_id = d.id JOIN memories m ON m.id = c.memory_id
    WHERE m.source_ref <> d.path COLLATE "default"
) past (workspace_id, namespace, project, path, removed_at)
WHERE removed_at IS NOT NULL
GROUP BY 1, 2, 3, 4;
