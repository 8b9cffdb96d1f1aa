"""How an analysis declares itself. Its tool, form, card and reference entry all follow."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Generic, TypeVar

from subpoint.analysis.study import FleetWindow, Study
from subpoint.analysis.window_cover import Covers
from subpoint.core.limits import ANALYSIS_DAYS
from subpoint.core.pool import Job, Sharing, WorkerPool
from subpoint.core.progress import Progress
from subpoint.planning.solvers.interface import SolverRuntime
from subpoint.results.findings import Findings
from subpoint.scene.scene import Scene

T = TypeVar("T")
Parameters = TypeVar("Parameters", bound=FleetWindow)


Spread = Callable[
    [Callable[..., Awaitable[Any]], Any, Sequence[Job], Progress], Awaitable[list[Any]]
]


@dataclass(frozen=True)
class Runtime(SolverRuntime):
    """The means that an entrance lends to an analysis, which never change what is found."""

    spread: Spread | None = None
    """A function that does what `map` does, on other machines."""
    pool: WorkerPool | None = None
    """The other cores of this machine."""

    async def map(
        self,
        work: Callable[..., Awaitable[T]],
        shared: Any,
        jobs: Sequence[Job],
        labels: Sequence[str] = (),
    ) -> list[T]:
        """Run `work(shared, *job, runtime)` for each job. All of these must survive pickling.

        Progress names each job by its label, or else counts them.
        """
        if self.spread:
            return await self.spread(work, shared, jobs, self.progress)
        done: list[T] = []
        labels = labels or [f"{at + 1} of {len(jobs)}" for at in range(len(jobs))]
        await self.fold(work, shared, jobs, done.append, labels)
        return done

    async def fold(
        self,
        work: Callable[..., Awaitable[T]],
        shared: Any,
        jobs: Sequence[Job],
        take: Callable[[T], object],
        labels: Sequence[str] = (),
    ) -> None:
        """Run jobs as `map` does, and give each result to `take` in order, keeping none.

        This suits the many short blocks of one analysis, which stay on this machine.
        """
        pool = self.pool if len(jobs) > 1 else None
        # While the jobs have the pool, none of them shares its own work out further.
        inner = replace(self, spread=None, pool=None if pool else self.pool)

        async def run_here(at: int, progress: Progress) -> T:
            progress = progress.part(0, 1, labels[at] if labels else "")
            await progress.advance(0)
            return await work(shared, *jobs[at], replace(inner, progress=progress))

        if pool and pool.size > 1:
            await Sharing(pool, (work, shared), jobs, take, self.progress).run(run_here)
            return
        for at in range(len(jobs)):
            take(await run_here(at, self.progress.part(at / len(jobs), (at + 1) / len(jobs))))


@dataclass(frozen=True)
class Analysis(Generic[Parameters]):
    name: str
    title: str
    description: str
    parameters: type[Parameters]
    run: Callable[[Study, Parameters, Runtime], Awaitable[Findings]]
    most_days: int = ANALYSIS_DAYS
    packages: tuple[str, ...] = ()
    """Wheels that the page loads on first use, before `run` imports them."""
    is_operational: bool = False
    """Whether the analysis acts on the committed plan, so that "now" may be the present."""
    caption: str = ""
    """This is its form's caption, where that is not its results' `title`."""
    synonyms: str = ""
    """The words that practitioners use for the analysis, separated by commas."""
    examples: tuple[str, ...] = ()
    listed_under: str = ""
    """The commoner tool that stands for this one in a model's list, and names it there."""
    pins: Mapping[str, str] = field(
        default_factory=lambda: {"gateway": "gateways", "satellite": "satellites"}
    )
    """The argument that each kind of pin fills. A pin must not shrink a network that is studied."""
    for_users: tuple[str, Mapping[str, Any]] | None = None
    """The analysis and the arguments that ask its question of a fleet that serves users."""
    corrections: tuple[str, ...] = ()
    """What each later revision corrected. Add an entry whenever a call's numbers change."""
    defaults: Callable[[Scene, Mapping[str, Any], datetime], Mapping[str, Any]] | None = None
    """This gives the defaults that depend on the scene, the given arguments and the start."""
    window_covers: Covers = "what-ifs"
    """The timed what-ifs that its default window is lengthened to hold."""

    @property
    def revision(self) -> int:
        return 1 + len(self.corrections)

    async def apply(self, scene: Scene, runtime: Runtime | None = None, **given: Any) -> Findings:
        """Run it outside the registry, as tests and other analyses do. `start` is required."""
        parameters = self.parameters.model_validate(given)
        study = Study.of(scene, parameters, self.most_days)
        return await self.run(study, parameters, runtime or Runtime())
