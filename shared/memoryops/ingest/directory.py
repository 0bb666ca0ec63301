"""What a source calls its people and channels, where its events give only their ids."""

from dataclasses import dataclass

from memoryops.core.transaction import Transaction
from memoryops.ingest import waiting
from memoryops.ingest.effects import Naming
from memoryops.ingest.shaping import line
from memoryops.memories import erased
from memoryops.platform.session import Prepared


@dataclass(frozen=True)
class Directory:
    tx: Transaction
    source: str
    namespace: str

    def enter(self, naming: Naming) -> None:
        name = line(naming.name)
        if naming.id and name and not erased.among(self.tx, erased.of_anyone_called(self.source, naming.id)):
            self.tx.execute(
                """INSERT INTO directory VALUES (%(workspace_id)s, %(namespace)s, %(id)s, %(name)s)
                   ON CONFLICT (workspace_id, namespace, id) DO UPDATE SET name = excluded.name""",
                namespace=self.namespace,
                id=f"{self.source}:{line(naming.id)}",
                name=name,
            )
            waiting.wake(self.tx, self.source, [line(naming.id)])

    def name_of(self, source_id: str) -> str:
        names: list[str] = self.tx.column(
            Prepared(
                """SELECT name FROM directory
                   WHERE workspace_id = %(workspace_id)s AND namespace = %(namespace)s AND id = %(id)s"""
            ),
            namespace=self.namespace,
            id=f"{self.source}:{line(source_id)}",
        )
        return names[0] if names else source_id
