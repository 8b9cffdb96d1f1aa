"""A report as one HTML file that needs no script and no network, or as Markdown."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import takewhile

from markupsafe import Markup

from subpoint.core.packing import pack
from subpoint.core.times import readable
from subpoint.core.wording import shortened, visible
from subpoint.core.zones import SHOWN_ZONE
from subpoint.documents.cells import text_rows
from subpoint.documents.excerpts import Excerpt, excerpt_of
from subpoint.documents.headings import heading_of
from subpoint.documents.local_time import local_text
from subpoint.documents.markdown import as_markdown_text, inert_markdown
from subpoint.documents.requirements import COLUMNS, compliance_matrix
from subpoint.documents.shown import PAYLOAD_ID, read_shown
from subpoint.documents.system import ORBIT_COLUMNS, SITE_COLUMNS, studied_system
from subpoint.documents.templating import report_template
from subpoint.documents.vega import Spec, vega_lite
from subpoint.formats.archives import zipped
from subpoint.library.artifact import Artifact
from subpoint.library.chart import SavedChart
from subpoint.library.library import Library
from subpoint.library.report import Report, ReportFile
from subpoint.library.result import ModelSummary, Result
from subpoint.results.chart import Chart
from subpoint.scene.scene import Scene

CHART_WIDTH = 860
_MAP_WIDTH = 620
CARRIED_ROWS = 250_000
"""An export carries its tables whole, shortest first, up to this many rows in all."""

_CONVENTIONS = (
    "Orbits are propagated by SGP4 with WGS-72 constants. TEME is turned to "
    "Earth-fixed by Greenwich mean sidereal time, with UT1 taken as UTC and no polar motion. Sites "
    "stand on the WGS-84 ellipsoid. Elevations are geometric, without refraction. Element sets "
    "lose accuracy with age, typically a few kilometres a day in low orbit."
)

ONLY_HTML_VERIFIES = (
    "Only a report's HTML export carries the scenes and calls behind its results. "
    "To verify these numbers, ask the author for that file and drop it onto Subpoint."
)
MARKDOWN_MARK = "Subpoint report, exported"

SvgRenderer = Callable[[Spec], Awaitable[str]]


@dataclass(frozen=True)
class ReportContents:
    """A report with all that it shows and rests on."""

    report: Report
    artifacts: Mapping[str, Artifact]
    scenes: Mapping[str, Scene]
    columns: Mapping[str, str]
    """The records of the results' long tables, by hash."""
    block_digests: Mapping[str, Mapping[str, list[str]]]
    """These are the digests, by result and table, of the tables whose columns are left out."""

    @property
    def results(self) -> list[Result]:
        return [artifact for artifact in self.artifacts.values() if isinstance(artifact, Result)]

    @cached_property
    def excerpts(self) -> dict[int, Excerpt]:
        """What each result's block shows, by the block's id, in the zone shown at first use."""
        return {
            block.id: excerpt_of(result, block.choice)
            for block in self.report.blocks
            if block.kind == "artifact"
            and isinstance(result := self.artifacts[block.artifact], Result)
        }

    @property
    def first_excerpts(self) -> dict[str, Excerpt]:
        """What each result's first block shows, which its finding and its appendix follow."""
        blocks = (block for block in reversed(self.report.blocks) if block.id in self.excerpts)
        return {block.artifact: self.excerpts[block.id] for block in blocks}

    def charts(self) -> Iterator[Chart]:
        """Yield every chart that the report shows, in its sections and in its appendix."""
        for block in self.report.blocks:
            if excerpt := self.excerpts.get(block.id):
                yield from (*excerpt.section.charts, *excerpt.appendix.charts)
            elif isinstance(saved := self.artifacts.get(block.artifact), SavedChart):
                yield saved.chart


async def gathered(library: Library, report: Report, at_hand: Scene) -> ReportContents:
    """Read all that a report shows. A scene that is `at_hand` saves reading its catalogue again."""
    artifacts: dict[str, Artifact] = {}
    scenes: dict[str, Scene] = {}
    wanted = report.artifact_ids()
    for artifact_id in wanted:
        artifact = artifacts[artifact_id] = await library.read(Artifact, artifact_id)
        wanted.extend(other for other in artifact.artifact_ids() if other not in wanted)
        for scene_hash in artifact.scene_hashes():
            if scene_hash not in scenes:
                at_hand = scenes[scene_hash] = await library.scene(scene_hash, at_hand)
    return ReportContents(report.without_blanks(), artifacts, scenes, {}, {})


async def _pictures(contents: ReportContents, to_svg: SvgRenderer) -> dict[int, str]:
    return {id(chart): await to_svg(vega_lite(chart, CHART_WIDTH)) for chart in contents.charts()}


def _conventions() -> str:
    """Return the paragraph on a report's time zone, propagation and frames."""
    zone = SHOWN_ZONE.get()
    times = "Times are UTC." if zone is UTC else f"Times are in {zone}, and calls' times in UTC."
    return f"{times} {_CONVENTIONS}"


def _css_string(text: str) -> Markup:
    """Quote a text for a style sheet, with every character escaped so that it stays text."""
    return Markup('"' + "".join(f"\\{ord(character):06x}" for character in text) + '"')


async def report_page(contents: ReportContents, to_svg: SvgRenderer, exported: datetime) -> str:
    """Return the page that a reader sees, without the data that an export carries."""
    pictures = await _pictures(contents, to_svg)
    report, system = contents.report, studied_system(contents.scenes.values())
    if system.map:
        pictures[id(system.map)] = await to_svg(vega_lite(system.map, _MAP_WIDTH))
    page = report_template().render(
        report=report,
        purpose=list(takewhile(lambda block: block.kind == "text", report.blocks)),
        results=contents.results,
        matrix=compliance_matrix(report, contents.artifacts),
        system=system,
        columns={"requirements": COLUMNS, "orbits": ORBIT_COLUMNS, "sites": SITE_COLUMNS},
        running_title=_css_string(visible(shortened(report.name, 90))),
        artifacts=contents.artifacts,
        exported=exported,
        conventions=_conventions(),
        has_every_row=not contents.block_digests
        and all(table.is_whole for result in contents.results for table in result.tables),
        only_html_verifies=ONLY_HTML_VERIFIES,
        excerpts=contents.excerpts,
        first_excerpts=contents.first_excerpts,
        # Vega escapes all text that it puts into an SVG.
        svg_of=lambda chart: Markup(pictures[id(chart)]),
    )
    return visible(page)


async def report_html(contents: ReportContents, to_svg: SvgRenderer, exported: datetime) -> str:
    """Return a report's page, with the scenes and results that verification needs inside it."""
    page = await report_page(contents, to_svg, exported)
    shown = read_shown(page)
    carried = ReportFile.carrying(
        contents.scenes,
        report=contents.report.model_dump(mode="json"),
        artifacts={
            key: artifact.model_dump(mode="json") for key, artifact in contents.artifacts.items()
        },
        text_digest=shown.text_digest,
        shapes_digest=shown.shapes_digest,
        markup_digest=shown.markup_digest,
        time_zone=str(SHOWN_ZONE.get()),
        columns=contents.columns,
        block_digests=contents.block_digests,
    )
    before, end, after = page.rpartition("</body>")
    payload = f'<template id="{PAYLOAD_ID}">{pack(carried.model_dump_json())}</template>\n'
    return before + payload + end + after


async def report_markdown_zip(
    contents: ReportContents, to_svg: SvgRenderer, exported: datetime
) -> bytes:
    """Return a zip of `report.md` and the charts that it shows, as SVG files."""
    pictures = await _pictures(contents, to_svg)
    paths = {key: f"images/chart-{number}.svg" for number, key in enumerate(pictures, 1)}
    paragraphs = [
        f"# {as_markdown_text(contents.report.name)}",
        f"{MARKDOWN_MARK} {readable(exported, SHOWN_ZONE.get())}.",
        *_markdown_front(contents),
        *_markdown_blocks(contents, paths),
        *_markdown_system(contents),
        "## Conventions",
        _conventions(),
        "## Check these numbers",
        ONLY_HTML_VERIFIES,
    ]
    text = visible("\n\n".join(paragraphs)) + "\n"
    return zipped({"report.md": text} | {paths[key]: svg for key, svg in pictures.items()})


def _markdown_front(contents: ReportContents) -> Iterator[str]:
    """Yield a report's opening paragraphs: its revision, requirements and latest changes."""
    report = contents.report
    by = f", by {as_markdown_text(report.author)}" if report.author else ""
    yield f"Revision {report.revision}{by}."
    if matrix := compliance_matrix(report, contents.artifacts):
        yield from ("## Requirements", _markdown_table(COLUMNS, [row.cells for row in matrix]))
    if report.changes:
        yield f"## Changes since revision {report.revision - 1}"
        yield "\n".join(f"- {_engine_text(change)}" for change in report.changes)


def _markdown_system(contents: ReportContents) -> Iterator[str]:
    """Yield the section that tabulates the orbits and sites studied, if there are any."""
    system = studied_system(contents.scenes.values())
    if system.orbits or system.sites:
        yield "## The system studied"
    for header, rows in ((ORBIT_COLUMNS, system.orbits), (SITE_COLUMNS, system.sites)):
        if rows:
            yield _markdown_table(header, rows)


def _markdown_blocks(contents: ReportContents, paths: Mapping[int, str]) -> Iterator[str]:
    """Yield the paragraphs of a report's blocks. `paths` gives each chart's image by its `id()`."""

    def image(chart: Chart) -> str:
        return f"![{_engine_text(chart.title)}]({paths[id(chart)]})"

    for block in contents.report.blocks:
        artifact = contents.artifacts.get(block.artifact)
        if block.kind == "heading":
            yield f"## {as_markdown_text(block.text)}"
        elif block.kind == "text":
            yield from _prose(block.text, block.model)
        elif block.requirement:
            continue
        elif isinstance(artifact, ModelSummary):
            yield from _prose(f"{artifact.text}\n\n{artifact.caveat}".strip(), artifact.model)
        elif isinstance(artifact, SavedChart):
            yield from (f"### {as_markdown_text(artifact.name)}", image(artifact.chart))
            source = contents.artifacts[artifact.result]
            if isinstance(source, Result):
                yield from (*_markdown_warnings(source), *_markdown_inputs(source))
        elif isinstance(artifact, Result):
            excerpt = contents.excerpts[block.id]
            charts = [*excerpt.section.charts, *excerpt.appendix.charts]
            yield from _markdown_result(artifact, excerpt, [*map(image, charts)])


def _engine_text(text: str) -> str:
    return as_markdown_text(local_text(text))


def _prose(text: str, model: str) -> Iterator[str]:
    """Yield a text block as Markdown, under a label if a model wrote it."""
    if model:
        yield f"*Written by a model ({as_markdown_text(model)}), not computed by an engine:*"
    yield inert_markdown(text)


def _markdown_result(result: Result, excerpt: Excerpt, images: Sequence[str]) -> Iterator[str]:
    """Yield a result's paragraphs: its finding, figures, warnings, charts, tables and inputs."""
    text = _engine_text
    yield f"### {text(': '.join(filter(None, heading_of(result.name))))}"
    yield text(result.finding)
    what_ifs = [*result.inputs.what_ifs, *result.own_what_ifs]
    if what_ifs and not result.side_labels:
        yield f"What if: {text('; '.join(what_ifs))}"
    yield _markdown_table(
        ["Figure", "Value"], [(f.label, " ".join(f.for_people)) for f in excerpt.figures]
    )
    yield from _markdown_warnings(result)
    yield from images
    yield from (f"> **{text(insight.title)}** {text(insight.text)}" for insight in result.insights)
    for table, first in (*excerpt.section.tables, *excerpt.appendix.tables):
        rows = text_rows(first)
        yield f"#### {text(table.title)} ({len(rows)} of {table.count:,} rows)"
        yield _markdown_table(
            [f"{c.title} ({c.unit})" if c.unit else c.title for c in first.columns], rows
        )
    yield from _markdown_inputs(result)


def _markdown_warnings(result: Result) -> Iterator[str]:
    yield from (f"> **Warning** {_engine_text(warning)}" for warning in result.warnings)


def _markdown_inputs(result: Result) -> Iterator[str]:
    """Yield a heading and a table of a result's inputs, call, scene hashes and digest."""
    call, rows = result.provenance, result.input_rows()
    arguments = (f"{k}={shortened(str(v), 200)}" for k, v in call.resolved.items() if v is not None)
    rows += [
        ("Call", " ".join([call.tool, *arguments])),
        ("Scene", " and ".join(result.scene_hashes())),
        ("Digest", f"{result.digest} (engine {call.engine_version})"),
    ]
    yield from ("#### Inputs", _markdown_table(["Input", "Value"], rows))


def _markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [" | ".join(map(_engine_text, row)) for row in [header, *rows]]
    lines.insert(1, " | ".join(["---"] * len(header)))
    return "\n".join(f"| {line} |" for line in lines)
