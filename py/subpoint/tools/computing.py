"""Computes a result with its provenance, from a resolved call and its scenes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from subpoint import __version__
from subpoint.analysis.comparison import CORRECTIONS, compare
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.study import Study, Window
from subpoint.analysis.window_cover import cut_text, timed_what_ifs
from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.core.times import readable
from subpoint.core.values import validated
from subpoint.core.wording import counted, listed, shortened
from subpoint.library.artifact import new_id
from subpoint.library.result import NOT_USED, Inputs, Provenance, Result, StoredTable
from subpoint.results.findings import Findings, Insight
from subpoint.results.table import digest_of
from subpoint.scene.orbit_sources import own_sources
from subpoint.scene.scene import Scene
from subpoint.tools.host import Host

COMPARISON = "compare_scenarios"


def _analyses() -> Mapping[str, Analysis[Any]]:
    """Return the analyses by name, importing their catalogue only on first use."""
    # Imported late: the page starts without the engines.
    from subpoint.analysis.catalogue import ANALYSES

    return ANALYSES


def is_analysis(tool: str) -> bool:
    """Tell whether a tool is an analysis. Only those may be run again for a result from a file."""
    return tool in (*_analyses(), COMPARISON)


def require_analysis(tool: str) -> None:
    """Refuse to run a stored call again unless its tool is an analysis."""
    if not is_analysis(tool):
        raise InputError(f"This Subpoint has no analysis “{shortened(tool)}” to run again.")


def _analyses_run_by(tool: str, resolved: Mapping[str, Any]) -> list[Analysis[Any]]:
    """List the analyses that a call runs, which for a sweep or a comparison includes another."""
    names = (tool, str(resolved.get("analysis")))
    return [_analyses()[name] for name in names if name in _analyses()]


def uses_bookings(call: Provenance) -> bool:
    """Tell whether locks, bars, windows and the committed plan can change what a call finds."""
    from subpoint.analysis.planning.parameters import PlanRules

    ours = _analyses_run_by(call.tool, call.resolved)
    return not ours or any(issubclass(analysis.parameters, PlanRules) for analysis in ours)


def holds_for(call: Provenance, scene: Scene) -> bool:
    """Tell whether a call was computed for this scene.

    Committing a plan does not date that plan.
    """
    own = call.scene_hash, call.compared_scene_hash
    if scene.hash in own or not (scene.plan or scene.windows or scene.images):
        return scene.hash in own
    if not uses_bookings(call):
        return scene.replace(plan=None, windows=(), images=()).hash in own
    if call.tool == "plan_imaging":
        return scene.replace(images=()).hash in own
    return call.tool == "plan_contacts" and scene.replace(plan=None).hash in own


def _corrections(tool: str, resolved: Mapping[str, Any]) -> dict[str, tuple[str, Sequence[str]]]:
    """Return by name the title and the corrections of all that a call runs."""
    found = {a.name: (a.title, a.corrections) for a in _analyses_run_by(tool, resolved)}
    return {**found, COMPARISON: ("Comparison", CORRECTIONS)} if tool == COMPARISON else {**found}


def _revisions(tool: str, resolved: Mapping[str, Any]) -> dict[str, int]:
    return {name: 1 + len(texts) for name, (_, texts) in _corrections(tool, resolved).items()}


def corrections_since(call: Provenance) -> list[str]:
    """Return a line for each correction made to a call's analyses since it was computed."""
    return [
        f"{title}, revision {revision}: {correction}"
        for name, (title, corrections) in _corrections(call.tool, call.resolved).items()
        for revision, correction in enumerate(corrections, 2)
        if revision > call.revisions.get(name, 1)
    ]


def is_from_a_later_revision(call: Provenance) -> bool:
    ours = _revisions(call.tool, call.resolved)
    return any(call.revisions.get(name, 1) > revision for name, revision in ours.items())


async def compute(
    host: Host, tool: str, resolved: Mapping[str, Any], scenes: Sequence[Scene], progress: Progress
) -> tuple[Result, Findings]:
    """Compute a result from resolved arguments alone, so that it is the same on any day."""
    working = progress.part(0, 0.95)
    if tool == COMPARISON and len(scenes) == 2:
        name, studies, findings = await _compare(host, resolved, scenes, working)
    else:
        await host.require(*_analysis_named(tool).packages)
        study, findings = await _analyse(tool, resolved, scenes[0], host.runtime(working))
        name, studies = _analyses()[tool].title, [study]
    await progress.advance(0.95)
    digest = digest_of(findings.tables)
    await progress.advance(0.98)
    is_from_the_ground = issubclass(_analyses_run_by(tool, resolved)[-1].parameters, Window)
    inputs = [_inputs(study, findings) for study in studies]
    if not is_from_the_ground:
        inputs = [other.replace(mask=NOT_USED, gateways=NOT_USED) for other in inputs]
    result = Result(
        id=new_id("result"),
        name=name,
        provenance=Provenance(
            tool=tool,
            arguments=dict(resolved),
            resolved=dict(resolved),
            scene_hash=scenes[0].hash,
            compared_scene_hash=scenes[1].hash if scenes[1:] else None,
            engine_version=__version__,
            revisions=_revisions(tool, resolved),
        ),
        digest=digest,
        inputs=inputs[-1],
        first_inputs=inputs[0] if inputs[1:] else None,
        headline=findings.headline,
        figures=[figure.replace(exact=None) for figure in findings.figures],
        details={figure.key: figure.value for figure in findings.statistics}
        | dict(findings.details),
        tables=[StoredTable.of(table) for table in findings.tables],
        charts=list(findings.charts),
        insights=list(findings.insights),
        warnings=list(findings.warnings),
    )
    return result, findings


def _analysis_named(name: str) -> Analysis[Any]:
    if name not in _analyses():
        raise InputError(f"This Subpoint has no analysis “{shortened(name)}”. Update it.")
    return _analyses()[name]


async def _analyse(
    name: str, resolved: Mapping[str, Any], scene: Scene, runtime: Runtime
) -> tuple[Study, Findings]:
    """Run an analysis on one scene, and add the warnings that every result gets."""
    analysis = _analysis_named(name)
    parameters = validated(analysis.parameters, resolved)
    study = Study.of(scene, parameters, analysis.most_days)
    await study.integrate(runtime.progress.part(0, 0, "Propagating"))
    findings = await analysis.run(study, parameters, runtime)
    outside = study.what_ifs_outside()
    warnings = dict.fromkeys([*study.age_warnings(), *findings.warnings, *outside])
    cut = cut_text(timed_what_ifs(scene, parameters, analysis.window_covers), study.window_s)
    return study, replace(findings, headline=findings.headline + cut, warnings=list(warnings))


async def _compare(
    host: Host, resolved: Mapping[str, Any], scenes: Sequence[Scene], progress: Progress
) -> tuple[str, list[Study], Findings]:
    """Run an analysis on two scenes, and return the comparison's title, studies and findings."""
    name, arguments = str(resolved.get("analysis")), resolved.get("arguments", {})
    labels = str(resolved.get("first")), str(resolved.get("second"))
    analysis = _analysis_named(name)
    own, insights = await _like_with_like(name, arguments, scenes, progress.part(0, 0))
    await host.require(*analysis.packages)
    sides = list(zip(own, scenes, strict=True))
    first, second = await host.runtime(progress).map(_one_side, name, sides, labels)
    findings = compare(labels, (scenes[0], scenes[1]), (first[1], second[1]))
    parameters = validated(analysis.parameters, arguments)
    timed = [
        what_if for s in scenes for what_if in timed_what_ifs(s, parameters, analysis.window_covers)
    ]
    headline = findings.headline + cut_text(list(dict.fromkeys(timed)), first[0].window_s)
    findings = replace(findings, headline=headline, insights=[*insights, *findings.insights])
    return f"{analysis.title} compared", [first[0], second[0]], findings


async def _one_side(
    name: str, resolved: Mapping[str, Any], scene: Scene, runtime: Runtime
) -> tuple[Study, Findings]:
    """Analyse one side of a comparison, which needs none of its tables."""
    study, findings = await _analyse(name, resolved, scene, runtime)
    return study, replace(findings, tables=())


async def _like_with_like(
    name: str, arguments: Mapping[str, Any], scenes: Sequence[Scene], progress: Progress
) -> tuple[list[Mapping[str, Any]], list[Insight]]:
    """Return each side's arguments. An analysis of one pass takes the same on both sides."""
    from subpoint.analysis.link.same_pass import same_pass

    without_a_pass = ("elevations_deg", "altitude_km", "range_km", "place")
    if name not in ("link_budget", "track_pass") or any(map(arguments.get, without_a_pass)):
        return [arguments, arguments], []
    parameters = validated(_analyses()[name].parameters, arguments)
    studies = [Study.of(scene, parameters) for scene in scenes]
    chosen, insight = await same_pass(studies, parameters.pass_number, progress)
    return [{**arguments, **own_choice} for own_choice in chosen], [insight]


def _inputs(study: Study, findings: Findings) -> Inputs:
    """Describe the window, assets, masks, element ages and what-ifs that a study used."""
    scene, fleet = study.scene, study.fleet
    named = [
        constellation.name + (" (synthetic)" if constellation.synthetic else "")
        for constellation in scene.constellations
        if constellation.enabled
    ]
    if study.satellite_ids is not None:
        named = list(fleet.names)
    masks = sorted({gateway.mask_deg for gateway in study.gateways})
    mask = " to ".join(f"{deg:g}°" for deg in sorted({*masks[:1], *masks[-1:]})) or "none"
    horizons = sum(bool(gateway.horizon) for gateway in study.gateways)
    # An analysis that looks from elsewhere than the gateways says which mask it used.
    if isinstance(own_deg := findings.details.get("mask_deg"), int | float):
        mask, horizons = f"{own_deg:g}°", 0
    ages_days = study.element_ages_days()
    span = "the whole window" if study.followed is study else "the window's start"
    ages = len(ages_days) and (
        f"within {np.median(ages_days):,.1f} days of {span} at the median, "
        f"{ages_days.max():,.1f} at worst"
    )
    return Inputs(
        start=readable(study.start_s),
        end=readable(study.end_s),
        mask=mask + (f", with {counted(horizons, 'horizon profile')}" if horizons else ""),
        satellites=f"{len(fleet):,}: {listed(named, 12)}" if len(fleet) else "none",
        gateways=f"{len(study.gateways):,}: {listed(study.gateway_labels, 12)}"
        if study.gateways
        else "none",
        element_ages="; ".join(filter(None, (ages or "", own_sources(fleet))))
        or "designed orbits only",
        what_ifs=scene.describe_what_ifs(),
        real_outages=scene.describe_outages(*study.window_s),
    )
