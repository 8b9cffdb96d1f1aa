"""Checks that an analysis's window holds the timed what-ifs that its question is about."""

import math
from typing import Literal

from subpoint.analysis.own_outage import OwnOutage
from subpoint.analysis.study import FleetWindow
from subpoint.core.intervals import Interval
from subpoint.core.times import readable
from subpoint.core.wording import counted
from subpoint.scene.mutations import Burn, Mutation
from subpoint.scene.scene import Scene

Covers = Literal["what-ifs", "burns", "nothing"]
"""The timed what-ifs that can change an analysis's figures."""

_AFTER_AN_OPEN_START_S = 6 * 3600
"""A window runs this far past a burn, or past the start of a what-if that never ends."""
_NAMED = 2

Timed = list[tuple[str, Interval]]
"""A list of timed what-ifs holds the description and the span of each."""


def timed_what_ifs(scene: Scene, parameters: FleetWindow, covers: Covers) -> Timed:
    """Return the what-ifs with a start or an end, and the outage that the call supposes."""
    if isinstance(parameters, OwnOutage):
        scene = parameters.applied_to(scene)
        # With no what-if, the question is about the real outages.
        if not scene.has_what_ifs:
            return [(scene.describe(outage), outage.interval) for outage in scene.outages]
    return [
        (scene.describe(mutation), interval)
        for mutation in scene.mutations
        if covers == "what-ifs" or (covers == "burns" and isinstance(mutation, Burn))
        if (interval := _interval(mutation)) != (-math.inf, math.inf)
    ]


def _interval(mutation: Mutation) -> Interval:
    """Return the span in which a what-if acts. A burn acts from its time on."""
    if isinstance(mutation, Burn):
        return mutation.time.timestamp(), math.inf
    return getattr(mutation, "interval", (-math.inf, math.inf))


def hours_to_cover(timed: Timed, start_s: float, most_hours: float) -> float:
    """Return the whole hours from `start_s` that hold each what-if, as far as the limit allows."""
    hours = 0.0
    for _, (from_s, until_s) in timed:
        if from_s < start_s + most_hours * 3600:
            if math.isfinite(until_s):
                hours = max(hours, (until_s - start_s) / 3600)
            elif from_s > start_s:
                hours = max(hours, (from_s + _AFTER_AN_OPEN_START_S - start_s) / 3600)
    return min(math.ceil(round(hours, 6)), most_hours)


def start_within_reach(timed: Timed, start_s: float, most_hours: float) -> float:
    """Return `start_s`, or the first what-if's start if no window from `start_s` can reach one."""
    starts_s = [from_s for _, (from_s, until_s) in timed if until_s > start_s]
    first_s = min(starts_s, default=start_s)
    return first_s if first_s >= start_s + most_hours * 3600 else start_s


def cut_text(timed: Timed, window_s: Interval) -> str:
    """Return what a headline must add about the what-ifs that the window cuts or stops before."""
    start_s, end_s = window_s
    sentences = []
    for text, (from_s, until_s) in timed:
        if from_s >= end_s:
            sentences.append(f"The window ends at {readable(end_s)}, before this begins: {text}.")
        elif math.isfinite(until_s - from_s):
            held_s = min(until_s, end_s) - max(from_s, start_s)
            # A running clock cuts a few seconds off an outage that began "now".
            if held_s > 0 and (until_s > end_s + 1 or held_s < 0.98 * (until_s - from_s)):
                sentences.append(
                    f"The window holds only {_hours(held_s)} of the {_hours(until_s - from_s)} "
                    f"hours of this: {text}."
                )
    if more := len(sentences[_NAMED:]):
        sentences[_NAMED:] = [f"It also cuts or misses {counted(more, 'further what-if')}."]
    return "".join(f" {sentence}" for sentence in sentences)


def _hours(seconds: float) -> str:
    return f"{round(seconds / 3600, 2):,g}"
