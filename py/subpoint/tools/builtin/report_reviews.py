"""What a review needs of a report: requirements with verdicts, and new revisions."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Annotated

from pydantic import BeforeValidator

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, explained_as
from subpoint.core.quantities import read_quantity
from subpoint.core.values import Reference
from subpoint.core.wording import counted, shortened
from subpoint.documents.requirements import compliance_matrix, compliance_of
from subpoint.library.artifact import Artifact, new_id
from subpoint.library.chart import SavedChart
from subpoint.library.library import Writes
from subpoint.library.report import Block, Report, Requirement
from subpoint.library.result import ModelSummary, Result
from subpoint.results.findings import Figure
from subpoint.tools.builtin.charts import save_chart_of
from subpoint.tools.builtin.reports import GROUP, OneReport, change_report, report_outcome
from subpoint.tools.computing import require_analysis
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.sides import arguments_now
from subpoint.tools.tool import tool

_MOST_CHANGES = 40

Limit = Annotated[str, BeforeValidator(lambda v: repr(v) if type(v) in (int, float) else v)]


class AddRequirement(OneReport):
    text: str = argument(label="Requirement", description="What is required.", max_length=500)
    result: Reference = argument(description="The result that answers it.", names="result")
    figure: str = argument(description="The key or the label of one of its key figures.")
    at_least: Limit | None = argument(None, description="A number, with or without a unit.")
    at_most: Limit | None = argument(None, description="A number, with or without a unit.")


@tool(GROUP, "Add a requirement", listed_under="create_report")
async def add_requirement(context: Context, args: AddRequirement) -> Outcome:
    """Add a limit on a result's key figure to a report, with its margin and verdict.

    Synonyms: add requirement, requirement, compliance matrix
    Examples: Add a requirement to the report
    """
    if args.at_least is None and args.at_most is None:
        raise InputError("at_least or at_most is required: give the limit.")
    result_id = await context.results.id_if_latest(args.result)
    await context.results.require_saved(result_id)
    result = await context.library.open(Result, result_id)
    figure = result.figure_named(args.figure)
    at_least, at_most = (
        None if typed is None else read_quantity(typed, figure.unit, f"{name}:")
        for name, typed in (("at_least", args.at_least), ("at_most", args.at_most))
    )
    if at_least is not None and at_most is not None and at_least > at_most:
        raise InputError("at_least is above at_most, so nothing could meet both.")
    limits = Requirement(figure=figure.key, at_least=at_least, at_most=at_most)

    def extended(report: Report) -> Report:
        return report.with_block(
            kind="requirement",
            text=args.text,
            artifact=result.id,
            requirement=limits,
            model=context.caller.model,
        )

    report = await change_report(context, args.report, extended)
    row = compliance_of(report.blocks[-1], result)
    why = f"{figure.label} is {row.value_text}, and must be {row.limits_text}"
    data = {
        "id": report.id,
        "block": row.block.id,
        "value": figure.value,
        "unit": figure.unit,
        "margin": row.margin,
        "met": row.is_met,
    }
    return replace(report_outcome(f"The requirement is {row.verdict}: {why}.", report), data=data)


async def _run_again(context: Context, result: Result) -> Result:
    """Run a result's call on the current scene. Every date that it gave stays."""
    call = result.provenance
    require_analysis(call.tool)
    arguments = await arguments_now(context.workbench, result)
    why = "cannot run on the current scene, so the report is as it was."
    with explained_as(InputError, f"“{shortened(result.name)}” {why}"):
        outcome = await context.call(call.tool, arguments, pins=())
    assert outcome.result
    await context.results.require_saved(outcome.result.id)
    return outcome.result


def _from_to(old: Figure, new: Figure) -> str:
    """Write a change as the cards show its ends, or with every digit if they look alike there."""
    if old.for_people == new.for_people:
        return f"from {old.text} to {new.text} {new.unit}".strip()
    (before, old_unit), (after, unit) = old.for_people, new.for_people
    return " ".join(f"from {before} {old_unit * (old_unit != unit)} to {after} {unit}".split())


def _changes(
    old: Report, new: Report, then: Mapping[str, Artifact], now: Mapping[str, Artifact]
) -> Iterator[str]:
    """Say which verdicts changed, and then which figures. `now` is keyed by the old ids."""
    by_new_id = {artifact.id: artifact for artifact in now.values()}
    matrices = compliance_matrix(old, then), compliance_matrix(new, by_new_id)
    for before, after in zip(*matrices, strict=True):
        if before.verdict != after.verdict:
            why = ", since its result no longer gives that figure" * (after.margin is None)
            yield f"“{after.block.text}” is now {after.verdict}{why}."
    kinds = Counter(artifact.name.partition(":")[0] for artifact in now.values())
    for old_id, result in now.items():
        former = then[old_id]
        if isinstance(former, Result) and isinstance(result, Result):
            kind = result.name.partition(":")[0]
            name = kind if kinds[kind] == 1 else result.name.partition("; ")[0]
            was = {figure.key: figure for figure in former.figures}
            for figure in result.figures:
                if figure.key in was and was[figure.key].value != figure.value:
                    yield f"{name}: {figure.label} went {_from_to(was[figure.key], figure)}."


@tool(GROUP, "Update on the current scene", listed_under="create_report")
async def update_report(context: Context, args: OneReport) -> Outcome:
    """Run a report's results again on the current scene, as its next revision.

    The prose and the requirements are kept, and the earlier revision stays as a report of its own.

    Synonyms: update report, refresh report, rerun report, new revision, next revision
    Examples: Update the report
    """
    library = context.library
    old = await library.open(Report, args.report)
    then = {key: await library.read(Artifact, key) for key in old.artifact_ids()}
    charts = [artifact for artifact in then.values() if isinstance(artifact, SavedChart)]
    then |= {chart.result: await library.read(Result, chart.result) for chart in charts}
    now: dict[str, Artifact] = {}
    for key, artifact in then.items():
        if isinstance(artifact, Result):
            now[key] = await _run_again(context, artifact)
    if not now:
        raise InputError(f"“{shortened(old.name)}” has no result to run again.")
    for chart in charts:
        source = now[chart.result]
        assert isinstance(source, Result)
        now[chart.id] = await save_chart_of(context, source, chart.recipe, chart.name)
    summaries = {key for key, artifact in then.items() if isinstance(artifact, ModelSummary)}

    def renewed(block: Block) -> Block:
        return block.replace(artifact=now[block.artifact].id) if block.artifact else block

    async def revise(writes: Writes) -> Report:
        # Prose may have been typed while the results ran, so the report is read again.
        last = await library.read(Report, old.id)
        if not set(last.artifact_ids()) <= then.keys():
            raise InputError("The report's results changed meanwhile. Update it again.")
        blocks = [renewed(block) for block in last.blocks if block.artifact not in summaries]
        new = last.replace(blocks=blocks, revision=last.revision + 1)
        changes = list(_changes(last, new, then, now)) or ["No key figure or verdict changed."]
        if more := len(changes[_MOST_CHANGES:]):
            changes[_MOST_CHANGES:] = [f"{counted(more, 'more figure')} changed."]
        new = new.replace(changes=changes, author=context.workbench.settings.author or last.author)
        name = f"{shortened(last.name, 100)} (revision {last.revision})"
        await library.stage(writes, last.replace(id=new_id("report"), name=name))
        await library.stage(writes, new)
        return new

    report = await library.transact(revise)
    # A result or a requirement that was removed would come back with the old scene's numbers.
    removed = context.workbench.removed_blocks.get(report.id, [])
    removed[:] = [gone for gone in removed if not gone.block.artifact]
    warnings = ["A model's summary of the old results stays in the earlier revision."] * bool(
        summaries
    )
    if any(block.kind == "text" and block.text.strip() for block in report.blocks):
        warnings.append("The prose is as it was. Check any numbers that it quotes.")
    outcome = report_outcome(
        f"“{report.name}” is now revision {report.revision}.", report, warnings
    )
    data = {**outcome.data, "revision": report.revision, "changes": list(report.changes)}
    return replace(outcome, data=data, lines=report.changes)
