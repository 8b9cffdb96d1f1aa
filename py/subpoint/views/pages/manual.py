"""The manual, read inside the page. Its address is `#/manual/PAGE/HEADING`."""

from functools import lru_cache

from markupsafe import Markup

from subpoint.core.errors import InputError
from subpoint.manual.pages import anchor_of, pages, title_of
from subpoint.views.page import Page, tab
from subpoint.views.rendering import render


@tab("manual")
async def manual(page: Page, rest: str) -> str:
    """Render the manual's page that the route names, and go to its heading."""
    name, _, anchor = rest.partition("/")
    name = name or next(iter(pages()))
    if name not in pages():
        raise InputError("The manual has no such page.")

    async def go_to_heading() -> None:
        await page.painted()
        page.screen.send("focus", f"manual-{anchor}")

    if page.is_stale("manual heading", rest) and anchor:
        page.in_background(go_to_heading())
    titles = {other: title_of(other) for other in pages()}
    return render("manual.html", titles=titles, name=name, body=_html(name))


@lru_cache(maxsize=4)
def _html(name: str) -> Markup:
    """Return a page as HTML, with its links to other pages turned into addresses of this tab."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(pages()[name])
    for at, token in enumerate(tokens):
        # A table's alignment is an inline style, which the page's policy forbids.
        token.attrs.pop("style", None)
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + 1)}"
        if token.type == "heading_open":
            token.attrs |= {"id": f"manual-{anchor_of(tokens[at + 1].content)}", "tabindex": -1}
        for child in token.children or ():
            if child.type == "image":
                child.type, child.content = "text", ""
            elif child.type == "link_open":
                child.attrs = _link(name, str(child.attrs["href"]))
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _link(name: str, address: str) -> dict[str, str | int | float]:
    """Return a link's attributes. A link to a file that the page does not have leads nowhere."""
    if address.startswith("https://"):
        return {"href": address, "target": "_blank", "rel": "noopener noreferrer"}
    file, _, anchor = address.partition("#")
    target = file.removesuffix(".md") or name
    return {"href": f"#/manual/{target}/{anchor}".removesuffix("/")} if target in pages() else {}
