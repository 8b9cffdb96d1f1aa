"""Compose reports."""

from collections.abc import Callable, Sequence

from pydantic import Field

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, Offer
from subpoint.core.values import (
    Frozen,
    Name,
    Reference,
    References,
)
from subpoint.core.wording import counted, shortened
from subpoint.documents.outlines import Template, place_for, with_outline
from subpoint.documents.requirements import compliance_of
from subpoint.library.artifact import Artifact, kind_of_id, new_id
from subpoint.library.chart import SavedChart
from subpoint.library.report import RemovedBlock, Report
from subpoint.library.result import ModelSummary, Result
from subpoint.tools.builtin.listing import kept_note, list_kind
from subpoint.tools.builtin.report_choices import ChosenParts
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import NoArguments, tool

GROUP = "Reports"

_RESULTS = argument(
    (),
    description='Ids of results, charts or summaries, or "all" for the results of this visit.',
    names="result",
    control="none",
)


async def _artifacts(context: Context, typed: Sequence[str]) -> list[tuple[str, str]]:
    """Return each artifact's id, with the analysis that it comes from."""
    if list(typed) == ["all"]:
        typed = [entry.id for entry in reversed(await context.results.own_entries())]
        if not typed:
            raise InputError("No analysis has run in this visit. Run one, or give results' ids.")
    typed = [await context.results.id_if_latest(text) for text in typed]
    for text in typed:
        await context.results.require_saved(text)
    entries = [await context.library.find(["result", "chart", "summary"], text) for text in typed]
    found = []
    for entry in entries:
        # A chart goes into the section in which its result would.
        topic = entry.topic
        if entry.kind == "chart":
            chart = await context.library.read(SavedChart, entry.id)
            topic = (await context.library.read(Result, chart.result)).provenance.tool
        found.append((entry.id, topic))
    return found


def _extended(
    context: Context,
    report: Report,
    heading: str | None,
    text: str | None,
    artifacts: Sequence[tuple[str, str]],
) -> Report:
    """Return a report with a heading, a text and artifacts added, where any are given."""
    if heading:
        report = report.with_block(kind="heading", text=heading)
    if text:
        report = report.with_block(kind="text", text=text, model=context.caller.model)
    for artifact_id, tool_name in artifacts:
        position = None if heading or text else place_for(report, tool_name)
        report = report.with_block(position, kind="artifact", artifact=artifact_id)
    return report


def report_outcome(message: str, report: Report, warnings: Sequence[str] = ()) -> Outcome:
    """Return an outcome that shows a report, and offers to export it as HTML."""
    return Outcome(
        message,
        {"id": report.id, "title": report.name},
        warnings=warnings,
        offers=[Offer("Export as HTML", "export_report", {"report": report.id})],
        artifacts=[report.id],
    )


class CreateReport(Frozen):
    title: Name = argument(synonyms="title", stand_in="Report")
    results: References = _RESULTS
    text: str | None = argument(None, description="An introduction, in Markdown.", control="lines")
    template: Template | None = argument(
        None,
        "Outline",
        description="Its sections, among which the results are sorted.",
        choices={
            "design_review": "Design review, pdr, cdr",
            "outage": "Outage, incident",
            "daily_brief": "Daily brief",
        },
        otherwise="none",
    )


@tool(GROUP, "Create report")
async def create_report(context: Context, args: CreateReport) -> Outcome:
    """Create a report from results.

    Synonyms: save as report, turn into report,
        create report, new report, make report, write report, write up, start report, report
    Examples: Make a report called Outage drill
    """
    artifacts = await _artifacts(context, args.results)
    report = Report(id=new_id("report"), name=args.title, author=context.workbench.settings.author)
    if args.template:
        report = with_outline(report, args.template, args.text or "", context.caller.model)
    else:
        report = _extended(context, report, None, args.text, [])
    report = _extended(context, report, None, None, artifacts)
    await context.library.add(report)
    return report_outcome(f"Created the report “{report.name}”.", report, kept_note(context))


class OneReport(Frozen):
    report: Reference = argument(description="A report's id or title.", names="report")


async def change_report(context: Context, typed: str, change: Callable[[Report], Report]) -> Report:
    entry = await context.library.find(["report"], typed)
    return await context.library.update(Report, entry.id, change)


class AddToReport(OneReport):
    heading: str | None = Field(None, description="Starts a new section.")
    text: str | None = argument(None, description="Markdown.", control="lines")
    results: References = _RESULTS


@tool(GROUP, "Add to report", listed_under="create_report")
async def add_to_report(context: Context, args: AddToReport) -> Outcome:
    """Append a section heading, text or results to a report.

    Synonyms: add report, append, put in report, include report, result in report, stick, attach,
        insert report, into report, drop in report
    Examples: Add that to the report
    """
    if not (args.heading or args.text or args.results):
        raise InputError("Give a heading, text or results to add.")
    artifacts = await _artifacts(context, args.results)
    report = await change_report(
        context,
        args.report,
        lambda old: _extended(context, old, args.heading, args.text, artifacts),
    )
    return report_outcome(f"Added to “{report.name}”.", report)


class _BlockEdit(OneReport):
    block: int = argument(description="A block's id, from open_report.", synonyms="block")
    text: str | None = argument(None, description="Its new text.", control="lines")
    was: str | None = argument(
        None,
        description="The text that was edited. If it has changed since, both are kept.",
        control="none",
    )
    position: int | None = argument(
        None, ge=1, description="Where to move it, counted from 1.", synonyms="position"
    )
    remove: bool = argument(False, synonyms="remove, delete")
    restore: bool = Field(False, description="Put back a block that was removed in this visit.")


class EditReport(ChosenParts, _BlockEdit):
    pass


@tool(GROUP, "Edit report", verb="Save", effect="destroys", listed_under="create_report")
async def edit_report(context: Context, args: EditReport) -> Outcome:
    """Rewrite, move or remove a report's block, choose what it shows, or put a removed one back.

    Synonyms: edit report, remove block, move block, rewrite paragraph
    Examples: Remove block 2 of the report
    """
    entry = await context.library.find(["report"], args.report)
    removed = context.workbench.removed_blocks.setdefault(entry.id, [])
    if args.restore:
        return await _restore_block(context, entry.id, args.block, removed)
    if args.remove or args.text is not None:
        verb, name = "Remove" if args.remove else "Rewrite", shortened(entry.name)
        await context.caller.require_approval(f"{verb} block {args.block} of the report “{name}”?")
    result = await _result_to_choose_from(context, entry.id, args.block) if args.chooses else None
    warnings: list[str] = []
    written_to = args.block
    taken_out: RemovedBlock | None = None

    def edit(report: Report) -> Report:
        nonlocal warnings, written_to, taken_out
        warnings, written_to, blocks = [], args.block, list(report.blocks)
        # A block's id may have gone to a result since, so that counts as removed too.
        is_gone = not any(block.id == args.block and not block.artifact for block in blocks)
        if args.text is not None and args.was is not None and is_gone:
            warnings = ["Another tab removed this text meanwhile. Yours is kept, at the end."]
            longer = report.with_block(kind="text", text=args.text, model=context.caller.model)
            written_to = longer.blocks[-1].id
            return longer
        at = report.position_of(args.block)
        block = blocks.pop(at)
        if args.text is not None and block.kind != "artifact":
            if args.was is not None and block.text not in (args.was, args.text):
                warnings = ["Another tab changed this text meanwhile. Both versions are kept."]
                both = report.with_block(at + 1, kind=block.kind, text=args.text)
                written_to = both.blocks[at + 1].id
                return both
            block = block.replace(text=args.text, model=context.caller.model or block.model)
        if result:
            block = block.replace(choice=args.laid_over(block.choice, result))
        taken_out = RemovedBlock(block, at) if args.remove else None
        if not args.remove:
            blocks.insert(args.position - 1 if args.position else at, block)
        return report.replace(blocks=blocks)

    report = await context.library.update(Report, entry.id, edit)
    data = {"id": report.id, "block": written_to}
    if taken_out is None:
        return Outcome(f"Saved “{report.name}”.", data, (), warnings)
    removed.append(taken_out)
    undo = Offer("Undo", "edit_report", {"report": report.id, "block": args.block, "restore": True})
    return Outcome(f"Removed a block from “{report.name}”.", data, offers=[undo])


async def _result_to_choose_from(context: Context, report_id: str, block_id: int) -> Result:
    """Return the result that a report's block shows, refusing a block of any other kind."""
    report = await context.library.read(Report, report_id)
    block = report.blocks[report.position_of(block_id)]
    if block.kind != "artifact" or kind_of_id(block.artifact) != "result":
        raise InputError(f"Block {block_id} is no result, so it has no parts to choose from.")
    return await context.library.read(Result, block.artifact)


async def _restore_block(
    context: Context, report_id: str, block_id: int, removed: list[RemovedBlock]
) -> Outcome:
    """Put a removed block back in its report, and take it off the list of removed ones."""
    found = next((block for block in reversed(removed) if block.block.id == block_id), None)
    if found is None:
        raise InputError(
            f"Block {block_id} is back already, or was not removed from this revision."
        )
    if found.block.artifact:
        await context.library.read(Artifact, found.block.artifact)
    report = await context.library.update(Report, report_id, lambda old: old.with_restored(found))
    removed.remove(found)
    block = report.blocks[min(found.position, len(report.blocks) - 1)]
    return Outcome(f"Put the block back in “{report.name}”.", {"id": report.id, "block": block.id})


@tool(GROUP, "List reports", effect="reads")
async def list_reports(context: Context, args: NoArguments) -> Outcome:
    """List the saved reports.

    Synonyms: list report, saved report, which report, my report, what report, report have
    Examples: List my reports
    """
    return await list_kind(context, "report", "reports")


@tool(GROUP, "Open report", effect="reads")
async def open_report(context: Context, args: OneReport) -> Outcome:
    """Read a report: its blocks in order, with each result's finding.

    Synonyms: open report, read report, show report, open, view report, pull up report, bring up
        report
    Examples: Open the report
    """
    report = await context.library.open(Report, args.report)
    blocks = []
    for block in report.blocks:
        content = block.model_dump(exclude_defaults=True)
        if block.artifact:
            artifact = await context.library.read(Artifact, block.artifact)
            content |= {"name": artifact.name, "text": artifact.gist()}
            content |= {"summary": artifact.summary} if isinstance(artifact, Result) else {}
            content |= {"model": artifact.model} if isinstance(artifact, ModelSummary) else {}
            if block.requirement:
                content |= {"text": block.text, "verdict": compliance_of(block, artifact).verdict}
        blocks.append(content)
    return Outcome(
        f"“{report.name}” has {counted(len(blocks), 'block')}.",
        {"id": report.id, "title": report.name, "blocks": blocks},
        artifacts=[report.id],
    )
