"""Markdown as HTML that is safe to show: no raw HTML, no images, and only web links."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class WebLinksOnly(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return url.lower().startswith(("https://", "http://", "mailto:"))

    parser = WebLinksOnly("commonmark", {"html": False, "breaks": True})
    return parser.enable(["table", "strikethrough"]).disable("image")


def markdown_html(text: str, decorate: Callable[[str], Markup] | None = None) -> Markup:
    """`decorate` turns each run of plain text into markup, and must escape it."""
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
    """One line that a Markdown reader shows as it is."""
    escaped = "".join("\\" + c if c in "\\`*_[]<>|#!~&$" else c for c in text)
    return " ".join(escaped.split())


def inert_markdown(text: str) -> str:
    """For any reader, as in the page: markup is text, and no image is fetched."""
    # Entities, because a backslash before a backslash would undo an escape.
    return text.replace("<", "&lt;").replace("![", "&#33;[")
