"""Reads back what an exported report shows its reader, and what it carries."""

import hashlib
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from subpoint.core.errors import DamagedError

PAYLOAD_ID = "subpoint-report"

_PAYLOAD = re.compile(rf'<template id="?{PAYLOAD_ID}"?>([^<]*)</template>')
_VOID_TAGS = {"meta", "br", "hr", "img", "link", "input"}
_SHAPE_ATTRIBUTES = ("d", "transform", "fill", "stroke", "opacity", "x2", "y2")
# Browsers and their extensions add these when a page is saved again, and they change no display.
_INERT_ATTRIBUTE = re.compile(r"(data-|aria-|xmlns).*|tabindex|lang|open")


@dataclass
class Shown:
    payload: str = ""
    text_digest: str = ""
    shapes_digest: str = ""
    markup_digest: str = ""
    marks: list[tuple[str, str, str]] = field(default_factory=list)
    """Each mark holds a result's id, what is marked, and its text."""


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self.shapes: list[str] = []
        self.markup: list[str] = []
        """These elements, attributes and styles decide what shows, and where links go."""
        self.marks: list[tuple[str, str, str]] = []
        self._open: list[tuple[str, dict[str, str | None], int]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        """Note an element's markup and shape attributes, and open it unless it is void."""
        self.shapes += [f"{name}={value}" for name, value in attrs if name in _SHAPE_ATTRIBUTES]
        if tag != "meta":
            kept = [pair for pair in attrs if not _INERT_ATTRIBUTE.fullmatch(pair[0])]
            # The depth tells if an element has been moved into a folded one.
            self.markup.append(f"<{len(self._open)}{tag}")
            self.markup += sorted(f"{name}={value or ''}" for name, value in kept)
        if tag not in _VOID_TAGS and len(self._open) < 200:
            self._open.append((tag, dict(attrs), len(self.texts)))

    def handle_endtag(self, tag: str) -> None:
        """Close the elements up to this tag, and note the text of any marked `data-check`."""
        while any(element[0] == tag for element in self._open):
            closed, attrs, first_text = self._open.pop()
            result = next((a["data-result"] for _, a, _ in self._open if "data-result" in a), None)
            if result and (what := attrs.get("data-check")):
                self.marks.append((result, what, plain("".join(self.texts[first_text:]))))
            if closed == tag:
                return

    def handle_data(self, data: str) -> None:
        is_style = self._open and self._open[-1][0] == "style"
        (self.markup if is_style else self.texts).append(data)


def plain(text: str) -> str:
    """Normalise line ends and spacing, which editors change and which mean nothing in HTML."""
    return " ".join(text.replace("\ufeff", "").split())


def read_shown(html: str) -> Shown:
    """Read an exported report's payload, its marked texts, and digests of what it shows."""
    payload = _PAYLOAD.search(html)
    reader = _Reader()
    try:
        reader.feed(html[: payload.start()] + html[payload.end() :] if payload else html)
        reader.close()
    except AssertionError:
        # That is how the standard library's parser refuses a broken declaration.
        raise DamagedError("The report's HTML is damaged. Ask for it to be sent again.") from None
    return Shown(
        payload="".join(payload[1].split()) if payload else "",
        text_digest=_digest(reader.texts),
        shapes_digest=_digest(reader.shapes),
        markup_digest=_digest(reader.markup),
        marks=reader.marks,
    )


def _digest(pieces: list[str]) -> str:
    text = plain("".join(pieces)).replace(" ", "")
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
