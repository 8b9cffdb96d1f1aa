"""What all durable artifacts share, and the small entry that lists each."""

import secrets
from typing import ClassVar, Literal

from subpoint.core.values import Name
from subpoint.core.wording import shortened
from subpoint.library.records import MIGRATIONS, Record, fields_added
from subpoint.scene.lookup import folded

Kind = Literal["result", "summary", "report", "scenario", "chart", "workflow"]

ID_PREFIXES: dict[Kind, str] = {
    "result": "res",
    "summary": "sum",
    "report": "rep",
    "scenario": "scn",
    "chart": "cht",
    "workflow": "wfl",
}


def new_id(kind: Kind) -> str:
    return f"{ID_PREFIXES[kind]}-{secrets.token_hex(5)}"


def kind_of_id(text: str) -> Kind | None:
    return next((kind for kind, p in ID_PREFIXES.items() if text.startswith(f"{p}-")), None)


class Artifact(Record):
    kind: ClassVar[Kind]

    id: str
    name: Name

    def gist(self) -> str:
        """Return one line about the artifact, for lists and search."""
        return ""

    def topic(self) -> str:
        """Return the word that lists filter the artifact by."""
        return ""

    def scene_hashes(self) -> list[str]:
        return []

    def record_hashes(self) -> list[str]:
        return []

    def record_state(self) -> tuple[str, str]:
        """Return the id and the last event of the operations record that it holds, if any."""
        return "", ""

    def column_hashes(self) -> list[str]:
        return []

    def artifact_ids(self) -> list[str]:
        """List the other artifacts that it cannot be shown without."""
        return []


class Entry(Record):
    """An artifact's small entry. Lists read these alone, so that a large library opens fast."""

    format: Literal["subpoint.entry"] = "subpoint.entry"
    version: int = 3
    kind: Kind
    id: str
    name: str
    gist: str
    topic: str
    updated_s: float
    trashed: bool = False
    scene_hashes: tuple[str, ...] = ()
    artifact_ids: tuple[str, ...] = ()
    column_hashes: tuple[str, ...] = ()
    record_hashes: tuple[str, ...] = ()
    record_state: tuple[str, str] = ("", "")

    @classmethod
    def of(cls, artifact: Artifact, updated_s: float) -> "Entry":
        """Return the entry that lists an artifact, with the ids and hashes of all that it needs."""
        return cls(
            kind=artifact.kind,
            id=artifact.id,
            name=artifact.name,
            gist=shortened(artifact.gist(), 300),
            topic=artifact.topic(),
            updated_s=updated_s,
            scene_hashes=tuple(artifact.scene_hashes()),
            artifact_ids=tuple(artifact.artifact_ids()),
            column_hashes=tuple(artifact.column_hashes()),
            record_hashes=tuple(artifact.record_hashes()),
            record_state=artifact.record_state(),
        )

    @property
    def has_operations(self) -> bool:
        """Whether it can be resumed. For a scenario of an earlier release, only the gist tells."""
        return bool(self.record_state[0]) or (self.kind == "scenario" and "committed" in self.gist)


MIGRATIONS["subpoint.entry", 1] = MIGRATIONS["subpoint.entry", 2] = fields_added


def matching(entries: list[Entry], query: str) -> list[Entry]:
    """Return the entries that hold every word of the query."""
    words = folded(query).split()
    if not words:
        return entries
    texts = [f"{e.name} {e.gist} {e.topic} {e.id}" for e in entries]
    found = [
        (e, t.lower() if t.isascii() else folded(t)) for e, t in zip(entries, texts, strict=True)
    ]
    for word in words:
        found = [pair for pair in found if word in pair[1]]
    return [entry for entry, _ in found]
