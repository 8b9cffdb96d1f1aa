"""The interface of an objective: how it scores a plan, searches for one, and bounds the best."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from subpoint.core.progress import Progress
from subpoint.planning.model.network import Contact, Network
from subpoint.planning.model.options import Options
from subpoint.planning.solvers.interface import SolverRuntime

Score = tuple[float, ...]
"""A plan's score. Higher is better, and the first entry counts before the second."""

Replan = Literal["keep", "sparing", "best"]
WORTH_A_CHANGE_S = 15
"""A sparing re-plan must gain this much before it gives up an existing contact."""


class BoundBy(StrEnum):
    MIP = "integer programming"
    LP = "linear relaxation"
    LAGRANGIAN = "Lagrangian relaxation"
    EACH_ASSET = "each antenna and satellite alone"
    QUOTAS = "the providers' quotas"


@dataclass(frozen=True)
class BoundedPlan:
    contacts: list[Contact]
    bound: Score
    """An upper bound on the score of any plan."""
    bound_by: BoundBy


@dataclass(frozen=True)
class ObjectiveValue:
    """A score and its bound, in the unit that is shown to the user."""

    what: str
    unit: str
    value: float
    bound: float
    whole: float = 0.0
    """A shortfall's gap is a share of this whole need, and not of the little that is missing."""

    @property
    def gap_percent(self) -> float:
        larger = max(abs(self.value), abs(self.bound), self.whole)
        return 100 * abs(self.bound - self.value) / larger if larger else 0.0


class Optimiser(ABC):
    def __init__(self, network: Network) -> None:
        self.network = network

    @abstractmethod
    def score(self, contacts: Sequence[Contact]) -> Score:
        """Return how good a set of contacts is by this objective. A higher score is better."""

    @abstractmethod
    def objective_value(self, score: Score, bound: Score) -> ObjectiveValue:
        """Convert a score and its bound to the objective's own name and unit."""

    @abstractmethod
    async def with_whole_passes(
        self, options: Options, runtime: SolverRuntime, is_quick: bool
    ) -> BoundedPlan:
        """Return the best plan of whole passes that can be found, with its bound.

        `is_quick` asks for less work on a large problem, at the price of a looser bound.
        """

    async def sparing_contacts(
        self, options: Options, runtime: SolverRuntime, is_quick: bool
    ) -> BoundedPlan:
        """Plan whole passes, but drop an existing contact only to gain `WORTH_A_CHANGE_S`.

        An objective that is not a sum over contacts cannot price one, and gives its best plan.
        """
        return await self.with_whole_passes(options, runtime, is_quick)

    @abstractmethod
    async def with_parts(
        self, opportunities: Options, start: list[Contact], progress: Progress
    ) -> BoundedPlan:
        """Improve on `start` with parts of passes, and bound every plan that books parts."""
