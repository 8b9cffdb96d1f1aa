"""Opens an exported report, and finds where it shows something else than it carries."""

import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from datetime import UTC, tzinfo

from subpoint.core.errors import DamagedError, InputError, explained_as
from subpoint.core.packing import unpack
from subpoint.core.wording import counted, shortened, visible
from subpoint.core.zones import SHOWN_ZONE
from subpoint.documents.cells import text_rows
from subpoint.documents.excerpts import ShownTable, shown_rows
from subpoint.documents.local_time import local_text, shown_in
from subpoint.documents.report import MARKDOWN_MARK, ONLY_HTML_VERIFIES, ReportContents
from subpoint.documents.requirements import compliance_matrix
from subpoint.documents.shown import Shown, plain, read_shown
from subpoint.formats.archives import ZIP_MARKS
from subpoint.library.artifact import kind_of_id
from subpoint.library.models import MODELS
from subpoint.library.records import restore
from subpoint.library.report import Report, ReportFile
from subpoint.library.result import Result
from subpoint.library.scenes import has_hash
from subpoint.results.findings import Figure

Mark = tuple[str, str]
"""A mark is what an element of an export says that it shows, and its text."""

_MARKDOWN_OPENING = re.compile(rf"\s*# .*\s+{MARKDOWN_MARK} ".encode())
# A zip's first member is named 30 bytes in.
_FIRST_MEMBER = slice(30, 39)


def refuse_other_exports(data: bytes) -> None:
    """Refuse a PDF or a Markdown export, which looks like a report but has nothing to verify."""
    start = data[:4096].removeprefix(b"\xef\xbb\xbf")
    if start.startswith(b"%PDF-"):
        raise InputError(f"This is a PDF, which Subpoint cannot read. {ONLY_HTML_VERIFIES}")
    is_zipped = start.startswith(ZIP_MARKS) and start[_FIRST_MEMBER] == b"report.md"
    if is_zipped or _MARKDOWN_OPENING.match(start):
        raise InputError(f"This is a report's Markdown export. {ONLY_HTML_VERIFIES}")


async def open_exported(
    html: str, zone_named: Callable[[str], Awaitable[tzinfo]]
) -> tuple[ReportContents, list[str]]:
    """Return what an exported report carries, and where its visible text departs from that."""
    refuse_other_exports(html[:4096].encode(errors="replace"))
    shown = read_shown(html)
    if not shown.payload:
        raise DamagedError("This is not a report exported by Subpoint: it carries no results.")
    with explained_as(DamagedError, "The report cannot be read."):
        carried = restore(ReportFile, unpack(shown.payload))
        artifacts = {
            key: restore(MODELS[kind_of_id(key) or "result"], record)
            for key, record in carried.artifacts.items()
        }
        report, scenes = restore(Report, carried.report), carried.open_scenes()
    needed = set(report.artifact_ids())
    for artifact in artifacts.values():
        needed.update(artifact.artifact_ids(), artifact.scene_hashes())
    if not needed <= {*artifacts, *scenes}:
        raise DamagedError("The report cannot be read. Part of what it carried is missing.")
    contents = ReportContents(report, artifacts, scenes, carried.columns, carried.block_digests)
    with shown_in(await zone_named(carried.time_zone)):
        edits = list(_edits(contents, shown))
    if not edits and shown.text_digest != carried.text_digest:
        edits.append("Text outside the tables and key numbers was edited after the export.")
    if not edits and carried.shapes_digest not in ("", shown.shapes_digest):
        edits.append("The shapes of a chart were edited after the export.")
    if not edits and carried.markup_digest not in ("", shown.markup_digest):
        edits.append(
            "Its markup was edited after the export, which can hide text or redirect a link."
        )
    if not all(has_hash(scene, stated) for stated, scene in scenes.items()):
        edits.append("A scene that it carries is not the one that its results name.")
    return contents, edits


def _edits(contents: ReportContents, shown: Shown) -> Iterator[str]:
    """Yield each place where a marked text of the file is not what its carried data give."""
    report, found = contents.report, defaultdict(list)
    for owner, what, text in shown.marks:
        found[owner].append((what, text))
    expected: dict[str, list[Mark]] = defaultdict(list)
    for block in report.blocks:
        result = contents.artifacts.get(block.artifact)
        if isinstance(result, Result) and (excerpt := contents.excerpts.get(block.id)):
            appendix = [] if result.id in expected else excerpt.appendix.tables
            tables = [*excerpt.section.tables, *appendix]
            expected[result.id] += _marks(result, excerpt.figures, tables)
    for number, compliance in enumerate(compliance_matrix(report, contents.artifacts), 1):
        expected[report.id].append((f"requirement {number}", " ".join(compliance.cells)))
    for owner in dict.fromkeys([*expected, report.id]):
        name = contents.artifacts.get(owner, report).name
        yield from _departures(shortened(name), expected[owner], found[owner])


def _departures(name: str, expected: list[Mark], found: list[Mark]) -> Iterator[str]:
    """Compare the marks. Where one is expected in several forms, any of them will do."""
    forms = defaultdict(list)
    for what, text in expected:
        forms[what].append(visible(plain(text)))
    for what, text in dict.fromkeys(found):
        right = forms.get(what, ["nothing"])
        if what not in forms or visible(text) not in right:
            yield (
                f"{name}, {what}: the file shows “{shortened(text, 160)}”, and the result is "
                f"“{shortened(right[0], 160)}”."
            )
    for what in sorted(forms.keys() - {what for what, _ in found}):
        yield f"{name}, {what}: removed from the file."


def _marks(result: Result, figures: list[Figure], tables: list[ShownTable]) -> Iterator[Mark]:
    """Yield what each `data-check` of an exported report may read. Old files depend on this.

    Earlier releases show headlines, figures and rows as stored, so that form is yielded too.
    """
    yield "headline", local_text(result.finding)
    sentences = {"headline": result.headline, "digest": result.digest}
    for side, inputs in (("first ", result.first_inputs), ("", result.inputs)):
        sentences |= {
            side + what: text for what, text in (inputs.in_words() if inputs else {}).items()
        }
    sentences |= {f"warning {n}": text for n, text in enumerate(result.warnings, 1)}
    sentences |= {f"insight {n}": insight.text for n, insight in enumerate(result.insights, 1)}
    yield from ((what, local_text(text)) for what, text in sentences.items())
    for figure in figures:
        stored = figure.text, "" if figure.value is None else figure.unit
        yield from (
            (f"figure {figure.key}", " ".join(form)) for form in (figure.for_people, stored)
        )
    for table, rows in tables:
        yield f"table {table.name}, count", counted(table.count, "row")
        for form in (rows, shown_rows(table)) if SHOWN_ZONE.get() is UTC else (rows,):
            for number, row in enumerate(text_rows(form), 1):
                yield f"table {table.name}, row {number}", " ".join(row)
