"""Jinja, with everything escaped unless it is our own markup."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from subpoint.core.times import iso, readable
from subpoint.core.wording import counted, figure, shortened
from subpoint.core.zones import SHOWN_ZONE, label_of
from subpoint.documents.cells import for_readers, text_rows
from subpoint.documents.headings import heading_of, uncounted
from subpoint.documents.local_time import local, local_text
from subpoint.documents.markdown import markdown_html

if TYPE_CHECKING:
    from jinja2 import Environment, Template

COMPILED = Path(__file__).with_name("compiled")
"""The templates as bytecode. The page's build writes it; elsewhere each is compiled when used."""


def environment_for(*packages: str) -> "Environment":
    """Return a Jinja environment for these packages' templates, with the shared filters."""
    # Imported late: tools can be called before the page has need of it.
    from jinja2 import (
        ChoiceLoader,
        Environment,
        FileSystemBytecodeCache,
        PackageLoader,
        StrictUndefined,
    )

    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in packages]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=FileSystemBytecodeCache(str(COMPILED)) if COMPILED.is_dir() else None,
    )
    environment.filters.update(
        counted=counted,
        figure=figure,
        iso=iso,
        markdown=markdown_html,
        excerpt=shortened,
        for_readers=for_readers,
        heading=heading_of,
        uncounted=uncounted,
        local=local_text,
        local_time=local,
        readable=lambda time: readable(time, SHOWN_ZONE.get()),
        # Of the two ways to shorten, `excerpt` is for what a user wrote, and changes no time in it.
        short=lambda text, most=60: shortened(local_text(text[: most * 8]), most),
        zone_label=lambda time: label_of(local(time)),
        text_rows=text_rows,
    )
    return environment


@cache
def report_template() -> "Template":
    return environment_for("subpoint.documents").get_template("report.html")
