"""Which constellations have crosslinks. Latency and service both take that from here."""

from dataclasses import dataclass

from subpoint.analysis.latency.network import grid_links
from subpoint.analysis.study import Study
from subpoint.core.constants import Indices
from subpoint.core.errors import MissingInputError, Offer
from subpoint.core.wording import listed, shortened
from subpoint.results.findings import Insight


@dataclass(frozen=True)
class Crosslinks:
    linked: list[str]
    """The names of the constellations that have crosslinks."""
    links: Indices
    insights: list[Insight]

    @classmethod
    def of(cls, study: Study, through: str | None) -> "Crosslinks":
        """Return the study's crosslinks as the call's `through` says, or else as the scene does.

        A call that asks for links gets them in each constellation that is not known to have none,
        or in all if each is known to have none.
        """
        facts = {group.name: group.has_crosslinks for group in study.constellations}
        if through is None:
            _require_facts(study, [name for name, fact in facts.items() if fact is None])
            linked = [name for name, fact in facts.items() if fact]
        elif through == "gateways":
            linked = []
        else:
            linked = [name for name, fact in facts.items() if fact is not False] or [*facts]
        links, insights = grid_links(study, linked)
        if supposed := [name for name in linked if not facts[name]]:
            text = f"This call gives {listed(supposed)} crosslinks, and the scene does not."
            insights.insert(0, Insight(title="Crosslinks are supposed", text=text, tone="caution"))
        return cls(linked, links, insights)


def _require_facts(study: Study, unstated: list[str]) -> None:
    """Ask about the first constellation that has satellites enough for any link."""
    for name in unstated:
        if grid_links(study, [name])[0].size:
            answers = {"It has crosslinks": True, "It has none": False}
            raise MissingInputError(
                f"Does {shortened(name)} have crosslinks? Every path depends on it. State it with "
                "set_service, or give through.",
                [
                    Offer(label, "set_service", {"constellation": name, "crosslinks": fact})
                    for label, fact in answers.items()
                ],
            )
