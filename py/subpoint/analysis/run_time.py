"""How long an analysis will take on this machine, from trials over ever longer parts of its window.

No model of the work is kept, so the estimate follows the machine, the scene and every argument.
"""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.study import FleetWindow, Study
from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.core.sampling_clock import SamplingClock
from subpoint.geometry.kept_passes import keeping_none
from subpoint.scene.scene import Scene

LONG_S = 60

# A plan's work grows faster than its window, so only a run well under the minute is surely short.
_SURELY_SHORT_S = 10
_GROWTH = 4
_SHARES = [1 / _GROWTH**power for power in range(5, -1, -1)]
_REFUSALS_WITHIN_S = 0.3
_TELLING_TRIAL_S = 1.5
_ALL_TRIALS_S = 12

Work = Callable[[float, Progress, SamplingClock | None], Awaitable[object]]
"""Runs over a share of the window. With a clock, it runs only a sample of its designs or sites."""


class RunTime(NamedTuple):
    seconds: float
    is_lower_bound: bool = False


class _OutOfTimeError(Exception):
    pass


def work_of(
    analysis: Analysis[Any],
    scene: Scene,
    parameters: FleetWindow,
    lend: Callable[[Progress], Runtime],
) -> Work:
    async def work(share: float, progress: Progress, clock: SamplingClock | None) -> None:
        shorter = parameters.model_copy(update={"hours": parameters.hours * share})
        study = Study.of(scene, shorter, analysis.most_days)
        with keeping_none():
            await study.integrate(progress)
            await analysis.run(study, shorter, replace(lend(progress), sampling=clock))

    return work


async def long_run_time(
    work: Work, on_doubt: Callable[[], None], wall_s: Callable[[], float] = time.monotonic
) -> RunTime | None:
    """None unless it is over `LONG_S`. `on_doubt` is called when finding out takes a while.

    A refusal of the whole work is raised.
    """

    def until(deadline_s: float) -> Progress:
        def check(_done: float, _label: str) -> None:
            if wall_s() > deadline_s:
                raise _OutOfTimeError

        return Progress(check)

    with suppress(_OutOfTimeError):
        await work(1, until(wall_s() + _REFUSALS_WITHIN_S), None)
        return None
    first_s, before_s, found = wall_s(), 0.0, RunTime(0)
    for share in _SHARES:
        clock, began_s = SamplingClock(wall_s), wall_s()
        try:
            await work(share, until(first_s + _ALL_TRIALS_S), clock)
        except _OutOfTimeError:
            least_s = _scaled(share, clock.now_s() - began_s, before_s).seconds
            found = max(found, RunTime(least_s, is_lower_bound=True))
            break
        except InputError:
            # So short a window may hold nothing to analyse.
            before_s = 0
            continue
        trial_s = clock.now_s() - began_s
        found, before_s = _scaled(share, trial_s, before_s), trial_s
        if not found.is_lower_bound and wall_s() - began_s > _TELLING_TRIAL_S:
            break
        if share > _SHARES[1] and trial_s / share < _SURELY_SHORT_S:
            return None
        if trial_s / share > LONG_S and wall_s() - first_s > _TELLING_TRIAL_S:
            on_doubt()
    return found if found.seconds > LONG_S else None


def _scaled(share: float, trial_s: float, before_s: float) -> RunTime:
    """The line through two trials, unless they are mostly work that any window takes."""
    if not 0 < 2 * before_s <= trial_s:
        return RunTime(trial_s, is_lower_bound=share < 1)
    return RunTime(trial_s + (trial_s - before_s) * (1 - share) / (share - share / _GROWTH))


def in_words(run_time: RunTime) -> str:
    """Trials tell the time to within a factor of about two."""
    least, most = (_minutes(run_time.seconds * factor) for factor in (0.5, 2))
    span = f"{least} min or more" if run_time.is_lower_bound else f"{least} to {most} min"
    return f"By a short trial on this machine, this may take {span}."


def _minutes(seconds: float) -> int:
    return max(1, round(seconds / 60) if seconds < 900 else 5 * round(seconds / 300))
