"""Markdown as HTML that is safe to show: no raw HTML, no images, and only web links."""

import re
from collections.abc import Callable
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from markupsafe import Markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_CODE_BLOCKS = ("fence", "code_block")
# Escapes, code spans and web links are matched only to be passed over.
_MARKUP = re.compile(
    r"\\.|(?<!`)(`+)(?!`)(?:(?!\n\s*\n).){1,2000}?(?<!`)\1(?!`)|<https?://[^\s<>]*>|<|!\[",
    re.DOTALL,
)


@cache
def _parser() -> "MarkdownIt":
    """Return the Markdown parser, which allows no HTML, no images and only web links."""
    from markdown_it import MarkdownIt

    class WebLinksOnly(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return url.lower().startswith(("https://", "http://", "mailto:"))

    parser = WebLinksOnly("commonmark", {"html": False, "breaks": True})
    return parser.enable(["table", "strikethrough"]).disable("image")


def markdown_html(text: str, decorate: Callable[[str], Markup] | None = None) -> Markup:
    """Render Markdown as safe HTML. `decorate` turns plain text into markup, and must escape it."""
    parser = _parser()
    tokens = parser.parse(text)
    for token in tokens:
        # A table's alignment is an inline style, which the page's policy forbids.
        if "right" in str(token.attrs.pop("style", "")):
            token.attrs["class"] = "number"
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + 2)}"
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
            elif child.type == "text" and decorate:
                child.type, child.content = "html_inline", str(decorate(child.content))
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def as_markdown_text(text: str) -> str:
    """Escape text into one line that a Markdown reader shows as it is."""
    escaped = "".join("\\" + c if c in "\\`*_[]<>|#!~&$" else c for c in text)
    return " ".join(escaped.split())


def inert_markdown(text: str) -> str:
    """Rewrite Markdown so that any reader shows markup as text, fetches no image and keeps code."""
    from markdown_it import MarkdownIt

    reader = MarkdownIt("commonmark").enable("table")
    lines = re.split(r"\r\n?|\n", text)
    blocks = _parser().parse(f"{text}\n\nThe next block.")
    code = [range(*block.map) for block in blocks if block.type in _CODE_BLOCKS and block.map]
    runs = groupby(enumerate(lines), lambda line: any(line[0] in rows for rows in code))
    pieces = [(is_code, "\n".join(line for _, line in run)) for is_code, run in runs]
    inert = "\n".join(
        piece if is_code else _MARKUP.sub(_escaped, piece) for is_code, piece in pieces
    )
    # A fence left open would take in the rest of the report.
    if blocks[-1].type == "fence":
        inert += f"\n{blocks[-1].markup}"
    tokens = [token for block in reader.parse(inert) for token in (block, *(block.children or ()))]
    if any(token.type in ("html_block", "html_inline", "image") for token in tokens):
        inert = inert.replace("<", "&lt;").replace("![", "&#33;[")
    # An empty link definition ends the block before, in whose list this would be no code.
    return f"[//]: #\n\n{inert}" if inert.lstrip("\n")[:1].isspace() else inert


def _escaped(found: re.Match[str]) -> str:
    return {"<": "&lt;", "![": "&#33;["}.get(found[0], found[0])
