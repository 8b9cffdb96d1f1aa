"""The manual's pages, as the Markdown of `docs/`. A build puts a copy beside this module."""

import re
from functools import cache
from pathlib import Path

_SHIPPED = Path(__file__).with_name("docs")
_FOLDER = _SHIPPED if _SHIPPED.is_dir() else Path(__file__).parents[3] / "docs"
_FIRST = ("tutorial", "console", "plain-words", "glossary")


@cache
def pages() -> dict[str, str]:
    """Return each page's Markdown by its name, those for a newcomer first."""
    found = {path.stem: path.read_text("utf-8") for path in sorted(_FOLDER.glob("*.md"))}
    return {name: found[name] for name in (*_FIRST, *found) if name in found}


def title_of(page: str) -> str:
    """Return a page's first heading."""
    return pages()[page].partition("\n")[0].lstrip("# ")


def anchor_of(heading: str) -> str:
    """Return the fragment by which links name a heading, as GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).strip().replace(" ", "-")
