"""Makes both sides of a comparison follow one pass, where each would choose its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from subpoint.analysis.link.pass_course import candidate_passes
from subpoint.analysis.study import Study
from subpoint.core.progress import Progress
from subpoint.core.times import readable
from subpoint.results.findings import Insight

_TITLE = "The pass"


class _Candidate(NamedTuple):
    satellite_id: int
    gateway: str
    aos_s: float
    los_s: float
    peak_deg: float
    is_cut: bool
    number: int
    """The number of this pass among those of its satellite over its gateway."""

    def is_same_as(self, other: "_Candidate") -> bool:
        """Return whether they are one pass, which a burn may have moved but no outage has cut."""
        overlap = self.aos_s < other.los_s and other.aos_s < self.los_s
        return self[:2] == other[:2] and overlap and self.is_cut == other.is_cut

    def as_arguments(self) -> dict[str, Any]:
        subjects = {"satellites": [str(self.satellite_id)], "gateways": [self.gateway]}
        return subjects | {"pass_number": self.number}


async def same_pass(
    studies: Sequence[Study], number: int | None, progress: Progress
) -> tuple[list[dict[str, Any]], Insight]:
    """Return for each side the arguments that choose a pass that both have, and what to say.

    That is the highest such pass, or else the first such from the first side's pass of this number.
    """
    satellite_ids = studies[0].satellite_ids or frozenset(studies[0].fleet.ids[:1].tolist())
    first, second = [
        await _candidates(replace(study, satellite_ids=satellite_ids), progress)
        for study in studies
    ]
    wanted = first[number - 1 :] if number else sorted(first, key=lambda p: -p.peak_deg)
    for own in wanted:
        if twin := next(filter(own.is_same_as, second), None):
            text = f"Both sides follow the same pass, {_when(studies[0], own)}."
            if own is not wanted[0]:
                first_choice = _when(studies[0], wanted[0])
                text += f" The second lacks all or part of the first's own choice, {first_choice}."
            return [own.as_arguments(), twin.as_arguments()], Insight(title=_TITLE, text=text)
    text = "The two scenes have no such pass in common, so each side follows its own."
    return [{}, {}], Insight(title=_TITLE, text=text, tone="caution")


async def _candidates(study: Study, progress: Progress) -> list[_Candidate]:
    """List a study's passes, each numbered among those of its satellite and gateway."""
    if not (len(study.fleet) and study.gateways):
        return []
    passes, found = await candidate_passes(study, progress), list[_Candidate]()
    counts: dict[tuple[int, str], int] = {}
    for row in range(len(passes)):
        pair = int(study.fleet.ids[passes.satellite[row]]), study.gateways[passes.site[row]].id
        counts[pair] = counts.get(pair, 0) + 1
        times_s = float(passes.aos_s[row]), float(passes.los_s[row])
        peak_deg = round(float(passes.max_elevation_deg[row]), 2)
        is_cut = bool(passes.cut_start[row] or passes.cut_end[row])
        found.append(_Candidate(*pair, *times_s, peak_deg, is_cut, counts[pair]))
    return found


def _when(study: Study, candidate: _Candidate) -> str:
    label = study.scene.gateway_labels[candidate.gateway]
    return f"over {label} from {readable(round(candidate.aos_s))}"
