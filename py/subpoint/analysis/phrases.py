"""Words that the analyses' headlines share."""

from collections.abc import Mapping

from subpoint.analysis.study import Study
from subpoint.core.wording import counted, figure, shortened


def fleet_text(study: Study) -> str:
    """Return the one satellite's name, or how many are in orbit at some time in the window."""
    fleet = study.fleet
    return shortened(fleet.names[0]) if len(fleet) == 1 else counted(study.in_orbit, "satellite")


def window_text(study: Study) -> str:
    """Write the window's length in a unit that suits it, such as "30 minutes" or "7 days"."""
    seconds = study.end_s - study.start_s
    if seconds < 3600:
        amount, unit = (seconds, "second") if seconds < 300 else (seconds / 60, "minute")
    else:
        amount, unit = (study.hours, "hour") if study.hours <= 72 else (study.hours / 24, "day")
    return f"{round(amount, 2):g} {unit}{'' if amount == 1 else 's'}"


def minutes_text(minutes: float) -> str:
    """Write a duration in seconds, minutes, hours or days, whichever suits its size."""
    if minutes < 2:
        return f"{figure(minutes * 60)} s"
    if minutes < 180:
        return f"{figure(minutes, 1)} min"
    return f"{figure(minutes / 60, 1)} h" if minutes < 4320 else f"{figure(minutes / 1440, 1)} days"


def percent_text(percent: float) -> str:
    """Write a percentage, never rounding a small share to 0% or a large one to 100%."""
    if 0 < percent < 0.001:
        return "under 0.001%"
    if 99.999 < percent < 100 - 1e-9:
        return "over 99.999%"
    return f"{round(percent, 1 if 1 < percent < 99 else 3):g}%"


def counted_changes(counts: Mapping[str, int]) -> str:
    """Write counts by kind as `3 new, 1 cancelled`, or else as `no change`."""
    return ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count) or "no change"
