"""A version's outline and summary. Each is made once."""

from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.documents.sections import Markdown
from memoryops.memories import summaries
from memoryops.pipeline.outbox import enqueue
from memoryops.pipeline.runner import Job

_UNSUMMARIZED = "NOT EXISTS (SELECT FROM artifacts WHERE version_id = v.id AND type = 'summary')"


def start(tx: Transaction, version_id: UUID, markdown: Markdown) -> None:
    """Only an LLM's summary is left to a job."""
    _keep(tx, version_id, "outline", markdown.outline, summaries.EXTRACTIVE)
    if tx.models.llm is None:
        _summarize(tx, version_id, markdown)
    else:
        enqueue(tx, "summarize_document", [version_id], "bulk")


def summarize_document(tx: Transaction, job: Job) -> None:
    version = tx.first(
        f"""SELECT id, content FROM document_versions v
            WHERE id = %(id)s AND workspace_id = %(workspace_id)s AND {_UNSUMMARIZED}""",
        id=job.target_id,
    )
    if version is not None:
        _summarize(tx, version["id"], Markdown(version["content"]))


def request_missing(tx: Transaction) -> None:
    missing = tx.column(
        f"""SELECT v.id FROM documents d JOIN document_versions v ON v.document_id = d.id
            WHERE d.workspace_id = %(workspace_id)s AND d.deleted_at IS NULL AND {_UNSUMMARIZED}"""
    )
    enqueue(tx, "summarize_document", missing, "bulk")


def _summarize(tx: Transaction, version_id: UUID, markdown: Markdown) -> None:
    text = "\n\n".join(filter(None, [markdown.title and f"{markdown.title}:", markdown.prose]))
    query = "SELECT memory_id FROM chunks JOIN document_versions v USING (document_id) WHERE v.id = %(id)s"
    chunks = tx.column(query, id=version_id) if tx.models.llm else []
    _keep(tx, version_id, "summary", *summaries.summarize(tx, text, chunks))


def _keep(tx: Transaction, version_id: UUID, kind: str, content: str, made_by: str) -> None:
    tx.execute(
        """INSERT INTO artifacts VALUES (%(workspace_id)s, %(id)s, %(type)s, %(content)s, %(made_by)s,
             %(now)s)
           ON CONFLICT DO NOTHING""",
        id=version_id,
        type=kind,
        content=content,
        made_by=made_by,
    )
