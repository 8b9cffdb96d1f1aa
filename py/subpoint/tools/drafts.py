"""Typed text that could not be saved. It is held for the visit, and saved once that is possible."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from subpoint.library.report import Report


class Draft(NamedTuple):
    text: str
    was: str
    """The saved text that it was edited from."""
    reason: str
    """This says why the text is not saved. It is empty while the first try is under way."""
    may_pass: bool = False
    """Whether the cause may go without the text being changed, as full storage may."""


@dataclass
class Drafts:
    notes: dict[str, Draft] = field(default_factory=dict)
    """The notes' drafts are held by path."""
    blocks: dict[tuple[str, int], Draft] = field(default_factory=dict)
    """The blocks' drafts are held by the ids of the report and of the block."""

    @property
    def refused(self) -> list[Draft]:
        return [draft for draft in (*self.notes.values(), *self.blocks.values()) if draft.reason]

    def laid_over(self, report: "Report") -> "Report":
        """Return the report as it was typed. The text of a block that has gone comes last."""
        texts = {block: d.text for (owner, block), d in self.blocks.items() if owner == report.id}
        blocks = [
            block if block.artifact else block.replace(text=texts.pop(block.id, block.text))
            for block in report.blocks
        ]
        report = report.replace(blocks=blocks)
        for text in texts.values():
            report = report.with_block(kind="text", text=text)
        return report
