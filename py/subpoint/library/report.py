"""A report: the operator's sections and text, with artifacts among them."""

from collections.abc import Iterable
from typing import Any, ClassVar, Literal, NamedTuple

from pydantic import Field

from subpoint.core.errors import InputError
from subpoint.core.values import Frozen
from subpoint.core.wording import counted
from subpoint.library.artifact import Artifact, Kind
from subpoint.library.records import MIGRATIONS, fields_added
from subpoint.library.scenes import FileWithScenes


class Requirement(Frozen):
    """Limits on one key figure of a result, in that figure's unit."""

    figure: str = Field(description="The figure's key.")
    at_least: float | None = None
    at_most: float | None = None


class BlockChoice(Frozen):
    """The parts of a result that its section shows."""

    figures: tuple[str, ...] | None = Field(None, description="Their keys. Absent: all.")
    charts: tuple[int, ...] = Field((1,), description="Their numbers, from 1.")
    tables: tuple[str, ...] = ()
    columns: dict[str, tuple[str, ...]] = Field({}, description="By table. Absent or empty: all.")
    appendix: bool = Field(True, description="Whether that has the other charts and tables.")


class Block(Frozen):
    id: int
    kind: Literal["heading", "text", "artifact", "requirement"]
    text: str = Field("", description="A heading, Markdown, or what is required.")
    artifact: str = Field("", description="The id of a result, chart or summary.")
    model: str = Field("", description="The model that wrote the text, if one did.")
    requirement: Requirement | None = None
    choice: BlockChoice = Field(default_factory=BlockChoice)
    prompt: str = Field("", description="What a template asks the author to write in this text.")
    takes: tuple[str, ...] | None = Field(
        None, description="Of a template's heading: the analyses whose results go under it."
    )


class RemovedBlock(NamedTuple):
    block: Block
    position: int


class Report(Artifact):
    kind: ClassVar[Kind] = "report"

    format: Literal["subpoint.report"] = "subpoint.report"
    version: int = 3
    blocks: tuple[Block, ...] = ()
    author: str = ""
    revision: int = Field(1, ge=1)
    changes: tuple[str, ...] = Field((), description="What differs from the revision before.")

    def position_of(self, block_id: int) -> int:
        """Return a block's index in the report, or raise `InputError` if it is not there."""
        for position, block in enumerate(self.blocks):
            if block.id == block_id:
                return position
        raise InputError(f"The report has no block {block_id}. It may have been removed.")

    def with_block(
        self, position: int | None = None, taken: Iterable[int] = (), /, **fields: Any
    ) -> "Report":
        """Return the report with a new block, whose id is above its others and those `taken`."""
        new_id = max([0, *taken, *(block.id for block in self.blocks)]) + 1
        blocks = list(self.blocks)
        block = Block.model_validate({"id": new_id, **fields})
        blocks.insert(len(blocks) if position is None else position, block)
        return self.replace(blocks=blocks)

    def with_restored(self, removed: RemovedBlock) -> "Report":
        """Put a removed block back, under its old id unless a newer block has taken that."""
        block, position = removed
        if any(other.id == block.id for other in self.blocks):
            return self.with_block(position, **block.model_dump(exclude={"id"}))
        return self.replace(blocks=[*self.blocks[:position], block, *self.blocks[position:]])

    def without_blanks(self) -> "Report":
        """Return the report without empty blocks, and without a template's unused sections."""
        filled = [block for block in self.blocks if block.artifact or block.text.strip()]
        # Requirements stand on the first page, wherever their blocks are.
        body = [block for block in filled if not block.requirement]
        unused = {
            block.id
            for block, after in zip(body, [*body[1:], None], strict=False)
            if block.takes is not None and (after is None or after.kind == "heading")
        }
        return self.replace(blocks=[block for block in filled if block.id not in unused])

    def gist(self) -> str:
        texts = [block.text for block in self.blocks if block.text]
        return " · ".join([counted(len(self.shown_ids()), "artifact"), *texts])

    def artifact_ids(self) -> list[str]:
        return [block.artifact for block in self.blocks if block.artifact]

    def shown_ids(self) -> list[str]:
        """List the artifacts that have a block of their own, and not only a requirement."""
        return [block.artifact for block in self.blocks if block.kind == "artifact"]


class ReportFile(FileWithScenes):
    """The data that an exported report carries, so that it can be verified anywhere."""

    format: Literal["subpoint.report-file"] = "subpoint.report-file"
    version: int = 4
    report: dict[str, Any]
    artifacts: dict[str, dict[str, Any]]
    text_digest: str = Field(description="Of all the text that the page shows.")
    shapes_digest: str = Field("", description="Of the shapes in its charts.")
    markup_digest: str = Field("", description="Of its elements, links and styles.")
    time_zone: str = Field("UTC", max_length=80, description="Of the times that it shows.")
    columns: dict[str, str] = Field({}, description="The records of whole columns, by hash.")
    block_digests: dict[str, dict[str, list[str]]] = Field(
        {}, description="By result and table, for each table that is not carried whole."
    )


MIGRATIONS["subpoint.report", 1] = MIGRATIONS["subpoint.report", 2] = fields_added
MIGRATIONS["subpoint.report-file", 1] = MIGRATIONS["subpoint.report-file", 2] = fields_added
MIGRATIONS["subpoint.report-file", 3] = fields_added
