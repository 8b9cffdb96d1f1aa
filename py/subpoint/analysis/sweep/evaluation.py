"""Running an analysis on each design. Everything that goes in or comes out can be pickled."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.study import Study
from subpoint.analysis.sweep.designs import Design
from subpoint.analysis.sweepable import SWEEPABLE
from subpoint.core.errors import InputError, LimitError, MissingInputError, Offer
from subpoint.core.times import from_unix
from subpoint.core.values import validated
from subpoint.core.wording import listed
from subpoint.results.chart import WorldMap
from subpoint.results.findings import Findings, Insight
from subpoint.scene import edits
from subpoint.scene.lookup import constellation_named, unknown_name
from subpoint.scene.scene import Scene

_WITH_EXAMPLES = ("link_budget", "data_budget")
_OF_THE_GROUND = ("fill_climate", "set_gateway_climate", "set_gateway_terms", "set_antenna")


def analysis_named(name: str) -> Analysis[Any]:
    if name not in SWEEPABLE:
        raise unknown_name("analysis", name, SWEEPABLE)
    return SWEEPABLE[name]


async def evaluate_design(
    scene: Scene,
    design: Design,
    analysis_name: str,
    arguments: Mapping[str, Any],
    runtime: Runtime | None = None,
) -> Findings:
    """Run an analysis with the design added to the scene, and keep none of its tables.

    The design's epoch is the window's start.
    """
    analysis = analysis_named(analysis_name)
    own: dict[str, Any] = {} if design.mask_deg is None else {"mask_deg": design.mask_deg}
    name = design.name
    while constellation_named(scene, name):
        name += "'"
    if analysis_name == "close_approaches":
        own["satellites"] = [name]
    parameters = validated(analysis.parameters, {**arguments, **own})
    epoch = from_unix(parameters.start.timestamp())
    # A sweep of latency studies the routing grid, unless its design is known to have none.
    has_grid = analysis_name == "latency" and design.crosslinks is None
    crosslinks = has_grid or design.crosslinks
    scene = edits.add_design(
        scene, name, design.walker, epoch, injected=False, crosslinks=crosslinks
    )
    scene = edits.put_constellation(scene, scene.constellations[-1].replace(profile=design.profile))
    study = Study.of(scene, parameters, analysis.most_days)
    found = await analysis.run(study, parameters, runtime or Runtime())
    maps = [chart for chart in found.charts if isinstance(chart, WorldMap) and chart.heat]
    return replace(found, tables=(), charts=maps)


def crosslinks_of_designs(
    designs: Sequence[Design], analysis_name: str, arguments: Mapping[str, Any]
) -> list[Insight]:
    """Return the insight that a sweep of latency gives its designs crosslinks, if it does."""
    names = [design.name for design in designs if design.crosslinks is None]
    if not names or analysis_name != "latency" or arguments.get("through") == "gateways":
        return []
    text = f"These have +Grid crosslinks: {listed(names)}. For bent pipes, set through to gateways."
    return [Insight(title="Crosslinks", text=text)]


async def evaluate_designs(
    scene: Scene,
    designs: Sequence[Design],
    analysis_name: str,
    arguments: Mapping[str, Any],
    runtime: Runtime,
) -> list[Findings]:
    """Evaluate the designs, and return their findings in the order given.

    The largest runs first, so that a refusal comes before any work.
    """
    ordered = sorted(designs, key=_size, reverse=True)
    jobs = [(design, analysis_name, arguments) for design in ordered]
    found = dict(zip(ordered, await runtime.map(_named_if_refused, scene, jobs), strict=True))
    return [found[design] for design in designs]


async def _named_if_refused(scene: Scene, design: Design, *rest: Any) -> Findings:
    """Evaluate a design, and put its name before any refusal or question that this raises."""
    try:
        return await evaluate_design(scene, design, *rest)
    except MissingInputError as question:
        # A design is in no scene, so only an argument of the call can answer for it.
        tool, offers = rest[0], question.offers
        offers = [_in_the_call(offer, tool) for offer in offers]
        offers = [offer for offer in offers if offer.tool == tool or offer.tool in _OF_THE_GROUND]
        raise MissingInputError(f"{design.name}: {question}", offers) from None
    except InputError as error:
        kind = LimitError if isinstance(error, LimitError) else InputError
        raise kind(f"{design.name}: {error}") from None


def _in_the_call(offer: Offer, tool: str) -> Offer:
    """Return an offer that edits a constellation as one that gives the call an argument."""
    if offer.tool == "set_radio" and tool in _WITH_EXAMPLES and "example" in offer.arguments:
        return Offer(offer.label, tool, {"example": offer.arguments["example"]})
    if offer.tool != "set_service":
        return offer
    return Offer(
        offer.label, tool, {"through": "links" if offer.arguments["crosslinks"] else "gateways"}
    )


def _size(design: Design) -> tuple[float, float, float]:
    return design.walker.satellites, design.walker.altitude_km, -(design.mask_deg or 0)
