"""A satellite's orbit as an OEM: KVN of version 2.0, which most software reads."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from subpoint.core.constants import Floats
from subpoint.core.intervals import Interval
from subpoint.core.progress import Progress
from subpoint.core.wording import visible
from subpoint.motion.elements import ElementSets
from subpoint.motion.fleet import motion_of
from subpoint.motion.named_frames import NamedFrame
from subpoint.motion.own import WINDOW
from subpoint.motion.protocol import Motion

_ROWS_AT_ONCE = 2_000
_ROW = "{} {:.7f} {:.7f} {:.7f} {:.10f} {:.10f} {:.10f}"


def _texts(times_s: Floats) -> list[str]:
    return [*map(str, np.rint(times_s * 1e6).astype(np.int64).astype("datetime64[us]"))]


def _segments_s(motion: Motion, window_s: Interval, step_s: float) -> Iterator[Floats]:
    """Yield the times of the rows for each stretch between the motion's breaks."""
    only = np.zeros(1, np.intp)
    first_s, last_s = (float(edges_s[0]) for edges_s in motion.usable_span_s(*window_s))
    for start_s, end_s in pairwise([first_s, *motion.breaks_s(first_s, last_s, only)[0], last_s]):
        if end_s - start_s < 1e-3 or motion.is_in_gap(only, np.array([[(start_s + end_s) / 2]])):
            continue
        times_s = np.append(np.arange(start_s, end_s - step_s / 2, step_s), end_s)
        yield times_s if len(times_s) >= WINDOW else np.linspace(start_s, end_s, WINDOW)


async def write_oem(
    satellite: ElementSets,
    window_s: Interval,
    step_s: float,
    frame: str,
    created_s: float,
    comments: list[str],
    progress: Progress,
) -> str | None:
    """Write a satellite's OEM, or return None if the satellite cannot be used in the window."""
    motion, axes = motion_of(satellite), NamedFrame.called(frame)
    lines = []
    for times_s in _segments_s(motion, window_s, step_s):
        start, stop = _texts(times_s[[0, -1]])
        lines += [
            "",
            "META_START",
            f"OBJECT_NAME = {visible(' '.join(satellite.names[0].split()))}",
            f"OBJECT_ID = {visible(''.join(satellite.designators[0].split())) or 'UNKNOWN'}",
            "CENTER_NAME = EARTH",
            f"REF_FRAME = {frame}",
            "TIME_SYSTEM = UTC",
            f"START_TIME = {start}",
            f"STOP_TIME = {stop}",
            "INTERPOLATION = LAGRANGE",
            f"INTERPOLATION_DEGREE = {WINDOW - 1}",
            "META_STOP",
            "",
        ]
        for first in range(0, len(times_s), _ROWS_AT_ONCE):
            at_s = times_s[first : first + _ROWS_AT_ONCE]
            # The state at a break is the later one, so the last row is taken just short of it.
            states = np.concatenate(motion.states_teme(at_s.clip(None, times_s[-1] - 3e-7)), -1)[0]
            states = axes.from_teme(at_s, states, is_sgp4=bool(satellite.is_element_set[0]))
            rows = zip(_texts(at_s), states.tolist(), strict=True)
            lines += [_ROW.format(time, *state) for time, state in rows]
            await progress.advance((at_s[-1] - window_s[0]) / (window_s[1] - window_s[0]))
    header = [
        "CCSDS_OEM_VERS = 2.0",
        *(f"COMMENT {visible(' '.join(comment.split()))}" for comment in comments),
        f"CREATION_DATE = {_texts(np.array([created_s]))[0]}",
        "ORIGINATOR = SUBPOINT",
    ]
    return "\n".join([*header, *lines, ""]) if lines else None
