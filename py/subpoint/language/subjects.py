"""Which pins, or which part of the selection, a request leaves room for."""

import re
from collections.abc import Sequence

from subpoint.language.mentions import Mention
from subpoint.scene.scene import Scene
from subpoint.scene.view import Subject

_SITES = r"(?:ground )?(?:gateways?|sites?|stations?|antennas?|dish(?:es)?|places?|locations?)"
_CRAFT = r"(?:satellites?|sats?|spacecraft|birds?|objects?|constellations?|fleets?|planes?)"
_EVERY = r"\b(?:all|every|each|any|whole|entire|full)(?: of)?(?: (?:the|our|my))?"
_NETWORK = rf"(?:{_EVERY}|\b(?:the|our|my)) (?:ground )?(?:network|segment|system)\b"
ALL_SITES = re.compile(
    rf"{_EVERY} {_SITES}\b|{_NETWORK}|\bnetwork[- ]wide\b"
    r"|\b(?:earth|world|globe|planet|global(?:ly)?|worldwide|everywhere|anywhere)\b",
    re.IGNORECASE,
)
ALL_CRAFT = re.compile(
    rf"{_EVERY} {_CRAFT}\b|\b(?:the|our|my) fleet\b|\b(?:whole|entire) (?:network|system)\b",
    re.IGNORECASE,
)
_ALL = re.compile(
    r"\b(?<!\bat )(?:all|everything)\b"
    rf"(?!(?: of)?(?: the| our| my)? (?:{_SITES}|{_CRAFT}|day|night|week|times?|\0))",
    re.IGNORECASE,
)
# "This plan" and "how long does it take" point at nothing on the globe.
_POINTING = re.compile(
    r"\b(?:(?<!time is )it(?! (?:take|takes|cost|costs|possible|look|looks)\b)|its|here|them"
    r"|select(?:ed|ion)|pinned"
    r"|th(?:is|ese)(?! (?:plan|schedule|scene|scenario|result|report|chart|table|network|outage"
    r"|system|design|analysis|window|time|\0)))\b",
    re.IGNORECASE,
)


def points_at_something(words: str) -> bool:
    """Return whether the words say "it", "this" or "here" of a satellite or a gateway."""
    return bool(_POINTING.search(words))


def open_subjects(
    words: str,
    mentions: Sequence[Mention],
    pins: Sequence[Subject],
    selection: Sequence[Subject],
    scene: Scene,
) -> list[Subject]:
    """Return the pins, or else the selection, that may stand in for what a request leaves open.

    `words` is the request without its mentions. A named subject and "all" each beat a pin.
    """
    points = points_at_something(words)
    subjects = [pin for pin in pins if pin.name_in(scene)] or (selection if points else ())
    says_all = bool(_ALL.search(words)) and not points
    named = [mention for mention in mentions if not mention.is_doubtful]
    things = [
        thing for mention in named if mention.kind == "name" for thing in mention.value.values()
    ]
    has_place = any(mention.place or mention.kind == "point" for mention in named)

    def stands_in(subject: Subject) -> bool:
        is_site = subject.kind == "gateway"
        if says_all or (ALL_SITES if is_site else ALL_CRAFT).search(words):
            return False
        kinds = ("gateway", "provider") if is_site else ("satellite", "constellation")
        others = [t for t in things if t.kind in kinds and t.name != subject.name_in(scene)]
        # In "from here to London", the pointing word asks for the pin beside the name.
        return points or not (others or (is_site and has_place))

    return list(filter(stands_in, subjects))
