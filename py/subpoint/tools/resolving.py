"""Completes the given arguments into a call that needs no default to run again."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from subpoint.analysis.catalogue import ANALYSES
from subpoint.analysis.own_outage import OwnOutage
from subpoint.analysis.study import Window
from subpoint.analysis.window_cover import hours_to_cover, start_within_reach, timed_what_ifs
from subpoint.bookings.present import end_of
from subpoint.core.times import from_unix, is_dated, parse_time
from subpoint.scene.scene import Scene
from subpoint.tools.tool import DECLARED


def resolve_at_present(
    name: str, given: Mapping[str, Any], scene: Scene, clock: datetime, present_s: float
) -> dict[str, Any]:
    """Resolve a call. One about a plan that reaches into the real future takes the present in.

    A re-plan then counts its times from the later of the clock and the present. A first plan keeps
    to the clock, so that it gives the same numbers again, except for providers' notice periods.
    """
    resolved = resolve(name, given, [scene], clock)
    if not ANALYSES[name].is_operational:
        return resolved
    start, now = parse_time(resolved["start"]), max(clock, from_unix(math.ceil(present_s)))
    is_fixed = is_dated(str(given.get("start", "now"))) and abs(start - clock) >= timedelta(
        seconds=1
    )
    end_s = start.timestamp() + 3600 * resolved["hours"]
    if (end_s if is_fixed else max(end_s, end_of(scene.plan))) <= present_s:
        return resolved
    if not (scene.plan or (scene.images and name == "plan_imaging")):
        if resolved["as_of"]:
            return resolve(name, {"as_of": now, **given}, [scene], clock)
        return resolved
    moved = {"start": now} if "start" in given and abs(start - clock) < timedelta(seconds=1) else {}
    return resolve(name, {"as_of": now, **given, **moved}, [scene], now)


def resolve(
    name: str, given: Mapping[str, Any], scenes: Sequence[Scene], clock: datetime
) -> dict[str, Any]:
    """Return the analysis's arguments with every default written out.

    The defaults are the first scene's, and the default window holds the what-ifs of them all.
    """
    analysis, scene = ANALYSES[name], scenes[0]
    defaults = scene.evaluation.model_dump(exclude_defaults=True)
    defaults = {k: v for k, v in defaults.items() if k in analysis.parameters.model_fields}
    defaults |= dict.fromkeys(analysis.parameters.read_off_the_clock(scene), clock)

    def parsed() -> Any:
        return DECLARED[name].parse(defaults | dict(given), clock=clock)

    if analysis.defaults:
        defaults |= analysis.defaults(scene, given, parsed().start)
    parameters = parsed()
    if "hours" not in given and analysis.window_covers != "nothing":
        timed = [t for s in scenes for t in timed_what_ifs(s, parameters, analysis.window_covers)]
        start_s, most_hours = parameters.start.timestamp(), analysis.most_days * 24
        if "start" not in given and isinstance(parameters, OwnOutage):
            start_s = start_within_reach(timed, start_s, most_hours)
            defaults["start"] = from_unix(start_s)
        covering_hours = hours_to_cover(timed, start_s, most_hours)
        defaults["hours"] = max(parameters.usual_hours(scene), covering_hours)
    resolved: dict[str, Any] = parsed().model_dump(mode="json")
    if inner := ANALYSES.get(resolved.get("analysis", "")):
        # A sweep sets the window and the subjects itself.
        own = inner.parameters.model_fields.keys() - Window.model_fields.keys()
        inner_defaults = inner.parameters.model_construct().model_dump(mode="json", include=own)
        resolved["arguments"] = inner_defaults | resolved["arguments"]
    return resolved
