"""Export reports, and verify them."""

import math
from dataclasses import replace
from typing import Literal

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.core.values import Reference
from subpoint.core.wording import counted, shortened
from subpoint.documents.local_time import shown_in
from subpoint.documents.report import (
    CARRIED_ROWS,
    ReportContents,
    gathered,
    report_html,
    report_markdown_zip,
)
from subpoint.documents.report_file import open_exported
from subpoint.documents.verification import Verdict, judge
from subpoint.library.report import Report
from subpoint.library.result import Result
from subpoint.results.table import block_digests
from subpoint.tools.builtin.reports import GROUP, OneReport
from subpoint.tools.builtin.source import Source
from subpoint.tools.computing import compute, corrections_since, is_from_a_later_revision
from subpoint.tools.context import Context
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.tool import tool


async def _contents(context: Context, typed: str, most_rows: float) -> ReportContents:
    """Gather a report with its tables whole, shortest first, up to `most_rows` in all.

    The other tables go as digests.
    """
    library = context.library
    report = context.workbench.drafts.laid_over(await library.open(Report, typed))
    contents = await gathered(library, report, context.scene)
    columns: dict[str, str] = {}
    blocks: dict[str, dict[str, list[str]]] = {}
    tables = [(r, t) for r in contents.results for t in r.tables if t.is_whole and not t.is_inline]
    for result, table in sorted(tables, key=lambda pair: pair[1].count) if most_rows else ():
        most_rows -= table.count
        if most_rows >= 0:
            columns |= await library.columns(table)
        else:
            rows = await context.results.table(result, table.name, Progress())
            blocks.setdefault(result.id, {})[table.name] = block_digests(rows)
    return replace(contents, columns=columns, block_digests=blocks)


class ExportReport(OneReport):
    format: Literal["html", "markdown"] = argument(
        "html",
        description="Markdown comes as a zip.",
        choices={"html": "HTML", "markdown": "Markdown, md"},
    )


@tool(GROUP, "Export report", effect="exports")
async def export_report(context: Context, args: ExportReport) -> Outcome:
    """Write a report as one self-contained HTML file that anyone can verify, or as Markdown.

    Synonyms: export report, download report, report HTML, report Markdown, print report, report PDF
    Examples: Export the report as Markdown
    """
    contents = await _contents(context, args.report, most_rows=0)
    name, to_svg, now = contents.report.name, context.host.chart_to_svg, context.wall_time
    if args.format == "markdown":
        with shown_in(context.workbench.zone):
            archive = await report_markdown_zip(contents, to_svg, now)
        return Outcome(f"Exported “{name}”.", download=Download(name, "zip", archive))
    warnings = []
    for result in contents.results:
        for table in [table for table in result.tables if not table.is_whole][:1]:
            _, missing = await context.results.rows_at_hand(result, table.name, context.progress)
            warnings += [f"{shortened(result.name)}: {text}" for text in missing]
    contents = await _contents(context, args.report, CARRIED_ROWS)
    digested = sum(map(len, contents.block_digests.values()))
    beyond = (
        f"A report carries up to {CARRIED_ROWS:,} rows, so it has only digests of "
        f"{counted(digested, 'long table')}. They are verified too, but without a tolerance."
    )
    with shown_in(context.workbench.zone):
        html = await report_html(contents, to_svg, now)
    return Outcome(
        f"Exported “{name}”.",
        lines=[beyond] if digested else [],
        warnings=warnings,
        download=Download(name, "html", html),
    )


class VerifyReport(Source):
    report: Reference | None = argument(
        None, description="In place of text: a saved report's id.", names="report"
    )


@tool(GROUP, "Verify report", effect="reads")
async def verify_report(context: Context, args: VerifyReport) -> Outcome:
    """Compute every result of a saved or exported report again, and say whether it agrees.

    The live scene and the library are left alone.

    Synonyms: verify, check report, reproduce, validate report, tampered, still hold, still valid,
        recompute, audit
    Examples: Verify the report
    """
    overall = Verdict()
    if args.report:
        contents = await _contents(context, args.report, math.inf)
    else:
        contents, overall.edits = await open_exported(
            args.content(context), context.workbench.zone_named
        )
    claims, checked, corrections = contents.results, [], list[str]()
    is_explained = True
    for at, claimed in enumerate(claims):
        progress = context.progress.part(at / len(claims), (at + 1) / len(claims), claimed.name)
        verdict = await _verdict_on(context, contents, claimed, progress)
        since = corrections_since(claimed.provenance)
        corrections += [correction for correction in since if correction not in corrections]
        is_explained &= bool(since) or not verdict.departures
        overall.take_in(verdict, shortened(claimed.name))
        checked.append({"id": claimed.id, "name": claimed.name, **verdict.as_data()})
    differences = [*overall.edits, *overall.departures]
    corrected = [f"Corrected since the report was made. {correction}" for correction in corrections]
    return Outcome(
        f"“{shortened(contents.report.name)}”. {_in_words(overall, len(claims), is_explained)}",
        {
            **overall.as_data(),
            "results": checked,
            "differences": differences,
            "tolerated": overall.tolerated,
            "corrections": corrections,
            "notes": overall.notes,
        },
        [*corrected, *differences, *overall.tolerated, *overall.notes],
    )


async def _verdict_on(
    context: Context, contents: ReportContents, claimed: Result, progress: Progress
) -> Verdict:
    """Compute a report's result again on its own scenes, and judge it against the claim."""
    call = claimed.provenance
    scenes = [contents.scenes[scene_hash] for scene_hash in claimed.scene_hashes()]
    try:
        found, findings = await compute(context.host, call.tool, call.resolved, scenes, progress)
        verdict = judge(contents, claimed, found, findings.tables)
    except InputError as error:
        verdict = Verdict(departures=[f"It cannot be computed again. {error}"])
    if is_from_a_later_revision(call):
        verdict.notes.append("A later revision of this analysis computed it. Update Subpoint.")
    return verdict


def _in_words(verdict: Verdict, results: int, is_explained: bool) -> str:
    """Return the verdict as a message. `is_explained` says that a correction accounts for it."""
    computed = f"{counted(results, 'result')} computed again"
    if verdict.edits:
        rows = "today's numbers differ too" if verdict.departures else "what it carries agrees"
        edited = "Different: the report was changed after it was made."
        return f"{edited} {computed}, and {rows}." if results else edited
    if not results:
        return "Identical: the report is intact, but it holds no results, so no number was checked."
    if verdict.departures and is_explained:
        return (
            f"Different: the report is intact, but Subpoint has been corrected since it was made. "
            f"{computed}, with other numbers. Run the analyses anew."
        )
    if verdict.departures:
        return f"Different: {computed}, and the report does not agree. It shows what it carries."
    unchecked = "The author's own text is not checked for truth."
    if verdict.tolerated:
        return f"Within tolerance: {computed}, and in all rows only last digits differ. {unchecked}"
    return f"Identical: {computed}, and every row and key number agrees. {unchecked}"
