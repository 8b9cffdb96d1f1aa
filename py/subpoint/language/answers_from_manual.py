"""Answers "how do I…" and "what does … mean?" from the manual and the tools' declarations."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from subpoint.language.ranking import nearest_tools
from subpoint.language.words import FILLERS, stems_of, words_of
from subpoint.manual.passages import Passage, glossary, search
from subpoint.tools.tool import Tool

_TOUR = re.compile(
    r"\W*(?:(?:hi|hello|hey|please|i need(?: some)?|can you|could you)\W+)*"
    r"(?:help(?: me)?(?: out)?(?: please)?|get(?:ting)? started|(?:give me a )?tour"
    r"|(?:show(?: me)?|open|read|where(?:'s| is)) the (?:manual|docs|documentation|help)|manual"
    r"|what (?:else )?(?:can|do) (?:you|i|this|it|subpoint)(?: \w+)? (?:do|ask|say|type|help)[\w ]*"
    r"|what (?:is|'s) (?:this|subpoint)|(?:who|what) are you|what commands[\w ]*"
    r"|what are (?:your|my|the) \w*"
    r"(?:capabilities|features|options|commands)"
    r"|how (?:does this work|do i (?:start|begin|use (?:this|you)))"
    r"|where do i (?:start|begin))?\W*",
    re.IGNORECASE,
)
_OPENING = r"\W*(?:(?:and|so|ok|sorry|please|but|can you|could you|tell me|show me|remind me)\W+)*"
_HOW = re.compile(
    rf"{_OPENING}(?:how (?:do|can|could|would|should|does) (?:i|you|one)|how do we|how to"
    r"|where (?:do|can) i(?! point)|is there a way to|is it possible to|can i(?! get| have| see)"
    r"|does (?:it|this|subpoint) (?=work|support|need|run)|do you support|where is my"
    r"|what's the (?:best )?way to"
    r"|(?:i need )?help (?:me )?(?:with|on|about|for)|how (?:does|do)(?=.* work\W*$)"
    r"|how (?:is|are)(?=.* (?:computed|calculated|defined|worked out)\W*$))\b(?P<topic>.*)",
    re.IGNORECASE,
)
_MEANING = re.compile(
    rf"{_OPENING}(?:what (?:does|do|did) (?!you mean)(?P<a>.+?) (?:mean|stand for)\b.*"
    r"|(?:what (?:do you mean|is meant) by|(?:what(?:'?s| is) the )?(?:meaning|definition) of"
    r"|define|explain(?! why| the \w+ at)(?: what)?|what(?:'?s| is) an?"
    r"|what(?:'?s| is) the difference between(?= an? )) (?P<b>.+?)(?: is| are| means)?\W*)",
    re.IGNORECASE,
)
_WHAT_IS = re.compile(rf"{_OPENING}what(?:'?s| is| are) (?P<term>.+?)\W*", re.IGNORECASE)
_ABOUT_ASKING = frozenset(stems_of("mean work compute calculate define difference exactly term"))


@dataclass(frozen=True)
class ManualAnswer:
    text: str
    passages: list[Passage]
    tool: Tool | None
    """The tool whose form does what was asked."""


def asks_for_the_tour(text: str) -> bool:
    """Return whether the text asks for help at large. An empty text does."""
    return bool(_TOUR.fullmatch(text))


def asks_the_manual(text: str) -> bool:
    """Return whether the text asks how something is done, or what a term means."""
    if _HOW.fullmatch(text) or _MEANING.fullmatch(text):
        return True
    # "What is the baseline?" asks for a meaning, and "what is the mask?" for a value.
    found = _WHAT_IS.fullmatch(text)
    term = found["term"].lower() if found else ""
    return bool(_entries(term)) and (not term.startswith("the ") or "baseline" in term)


def _key(text: str) -> list[str]:
    return [stem for stem in stems_of(text) if stem not in ("a", "an", "the", "term", "word")]


def _entries(term: str) -> list[Passage]:
    """Return the glossary's entries for a term, or for several joined by "and" or "or"."""
    wanted = [_key(part) for part in re.split(r" and | or |/", term)]
    return [
        entry
        for entry in glossary()
        if any(_key(name) in wanted for name in entry.term.split(",") if _key(name))
    ]


def answer(text: str, tools: Iterable[Tool]) -> ManualAnswer | None:
    """Return the glossary's entry, or the tool and the passages that fit the question best."""
    how, meaning = _HOW.fullmatch(text), _MEANING.fullmatch(text) or _WHAT_IS.fullmatch(text)
    topic = how["topic"] if how else next(filter(None, meaning.groups())) if meaning else text
    # The typed word and the manual's word for it are both tried: "station", then "gateway".
    words = [word for word in words_of(topic) if word.stem not in FILLERS | _ABOUT_ASKING]
    typed = [part for word in words for part in re.findall(r"\w+", topic[word.start : word.end])]
    usual = [
        topic[word.start : word.end] if word.stem != "gateway" else "gateway" for word in words
    ]
    passages = search(re.findall(r"\w+", " ".join(usual)), 3) or search(typed, 3)
    tool = next(iter(nearest_tools(topic, tools, 1, is_sure=True)), None)
    if not how and (entries := _entries(topic)):
        others = [passage for passage in passages if passage not in entries]
        return ManualAnswer(" ".join(entry.text for entry in entries), [*entries, *others], tool)
    # The glossary may explain a term within another's entry.
    within = [entry for entry in glossary() if topic[3:] and topic.lower() in entry.text.lower()]
    if not how and (meaning and (within or passages)):
        return ManualAnswer([*within, *passages][0].text, [*within[:1], *passages], tool)
    if tool and not re.search(
        r"\b(?:how (?:is|are|do(?! i| we| you))|does|where is)\b", text, re.IGNORECASE
    ):
        example = f" Type, for example, “{tool.examples[0]}”, or open its form." if how else ""
        return ManualAnswer(f"{tool.caption}: {tool.description}{example}", passages, tool)
    return ManualAnswer(passages[0].text, passages, tool) if passages else None
