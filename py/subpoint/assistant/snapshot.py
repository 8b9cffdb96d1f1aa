"""What the model is told of the scene, built anew for every round."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC
from typing import Any

from subpoint.analysis.briefing import briefing
from subpoint.analysis.live import Instant
from subpoint.analysis.outlook import MOST_SUBJECTS, outlooks
from subpoint.assistant.messages import as_sent, compact
from subpoint.assistant.trimming import fitted
from subpoint.core.constants import DAY_S
from subpoint.core.progress import Progress
from subpoint.core.times import iso, readable
from subpoint.core.wording import counted, shortened
from subpoint.scene.scene import Scene
from subpoint.scene.view import Subject
from subpoint.tools.workbench import Workbench

_NAMED_SATELLITES = 30
_NAMED_GATEWAYS = 40
_ENVELOPE_BYTES = 250
# Without this, small models answer the snapshot, which is the last thing that they read.
_CLOSING = "That is only the console's state. Now go on with what the operator last asked for."


@dataclass(frozen=True)
class Snapshot:
    pins: str
    scene: str
    notes: str = ""
    hint: str = ""

    @property
    def text(self) -> str:
        return "\n".join(filter(None, (self.notes, self.pins, self.scene, self.hint or _CLOSING)))


def _local_time(workbench: Workbench) -> dict[str, str]:
    """Return the snapshot's entry on the operator's time zone, or nothing if that is UTC."""
    if workbench.zone is UTC:
        return {}
    return {
        "operator_time_zone": f"{workbench.zone}, where the clock reads "
        f"{readable(workbench.clock, workbench.zone)}. The operator's times are in it: pass them "
        f'on as "14:00 {workbench.zone}". Label each time that you give.'
    }


def tagged(tag: str, content: Any) -> str:
    """Write content as JSON between tags of this name."""
    # Escaped, a name cannot close the tag and pass for something else.
    return f"<{tag}>\n" + compact(content).replace("<", "\\u003c") + f"\n</{tag}>"


async def take_snapshot(
    workbench: Workbench,
    pins: Sequence[Subject],
    most_bytes: int,
    remarks: dict[str, Any],
    *,
    is_brief: bool = False,
) -> Snapshot:
    """Describe the pins and the scene at the clock's time for the model, cut to `most_bytes`."""
    scene, view = workbench.scene, workbench.view
    clock = workbench.clock
    now = Instant.of(scene, clock.timestamp())
    pinned = [pin for pin in pins if pin.name_in(scene)]
    selected = [subject for subject in view.selection if subject not in pinned]
    ahead = await outlooks(now, [*pinned, *selected], Progress())

    def detailed(subjects: Sequence[Subject]) -> list[dict[str, Any]]:
        return [briefing(now, subject, ahead.get(subject)) for subject in subjects]

    room = most_bytes - _ENVELOPE_BYTES
    pin_text = ""
    if pinned:
        content = {"names": [pin.name_in(scene) for pin in pinned], "pinned": detailed(pinned)}
        pin_text = fitted(content, room // 2, lambda cut: tagged("pins", cut))
    gateways, summarised = _gateways(now, in_detail=not (pinned or is_brief))
    if len(scene.system.fleet) > _NAMED_SATELLITES or pinned:
        summarised.append("Satellites are counted by constellation; search_scene finds any one.")
    if sum(subject.kind != "constellation" for subject in [*pinned, *selected]) > MOST_SUBJECTS:
        summarised.append(f"Only the first {MOST_SUBJECTS} subjects have predictions.")
    content = {
        "clock": {"time": iso(clock), "playing": view.clock.playing},
        **_local_time(workbench),
        **remarks,
        "metrics": now.metrics(),
        "what_ifs": _what_ifs(scene),
        **({"real_outages": outages} if (outages := _outages(scene, clock.timestamp())) else {}),
        "summarised": summarised,
        "constellations": _constellations(scene, clock.timestamp(), name_satellites=not pinned),
        "gateways": gateways,
        **({"committed_contacts": len(scene.plan.booked)} if scene.plan else {}),
        **({"antenna_windows": len(scene.windows)} if scene.windows else {}),
        **({"imaging_targets": len(scene.targets)} if scene.targets else {}),
        **({"committed_images": len(scene.images)} if scene.images else {}),
        "open": _open(workbench),
        "analysis_defaults": scene.evaluation.model_dump(exclude_none=True),
        "selection": detailed(selected)
        + [{"name": pin.name_in(scene), "pinned": True} for pin in view.selection if pin in pinned],
    }
    room -= len(as_sent(pin_text))
    return Snapshot(pin_text, fitted(content, room, lambda cut: tagged("scene_snapshot", cut)))


def _what_ifs(scene: Scene) -> list[str]:
    ids = [f"{mutation.id}: " for mutation in scene.mutations]
    described = scene.describe_what_ifs()
    return [(ids[at] if at < len(ids) else "") + text for at, text in enumerate(described)]


def _outages(scene: Scene, time_s: float) -> list[str]:
    return [f"{o.id}: {scene.describe(o)}" for o in scene.outages_during(time_s)]


def _constellations(scene: Scene, time_s: float, *, name_satellites: bool) -> list[dict[str, Any]]:
    """Describe each constellation for a model, with its satellites' names if they are few."""
    listed = []
    for constellation in scene.constellations:
        entry: dict[str, Any] = {
            "name": shortened(constellation.name, 80),
            "satellites": len(constellation.elements),
        }
        if constellation.design:
            entry["synthetic"] = constellation.design.describe()
        elif span_s := constellation.own_span_s:
            entry["ephemeris_span"] = [*map(iso, span_s)]
        else:
            entry["element_age_days"] = round((time_s - constellation.median_epoch_s) / DAY_S, 1)
        entry |= constellation.model_dump(include={"serves_users", "crosslinks"}, exclude_none=True)
        if has := [part for part in ("payload", "power") if getattr(constellation.profile, part)]:
            entry["has"] = has
        if not constellation.enabled:
            entry["switched_off"] = True
        elif name_satellites and len(scene.system.fleet) <= _NAMED_SATELLITES:
            entry["names"] = [shortened(name, 80) for name in constellation.elements.names]
        listed.append(entry)
    return listed


def _gateways(now: Instant, *, in_detail: bool) -> tuple[list[Any], list[str]]:
    """Describe the gateways for a model, with a remark if only their names are given."""
    gateways, labels = now.study.gateways, now.study.gateway_labels
    if in_detail and len(gateways) <= _NAMED_GATEWAYS:
        shown = {"lat_deg", "lon_deg", "mask_deg", "antennas"}
        return [
            {"name": shortened(label, 80), **gateway.model_dump(include=shown)}
            for gateway, label in zip(gateways, labels, strict=True)
        ], []
    names = [shortened(label, 80) for label in labels[: 3 * _NAMED_GATEWAYS]]
    return names, [
        f"{len(names):,} of {counted(len(gateways), 'gateway')} are named, without detail."
    ]


def _open(workbench: Workbench) -> dict[str, Any]:
    """Name the scenario and the artifact that the operator has open."""
    opened: dict[str, Any] = {"scenario": workbench.scenario} if workbench.scenario else {}
    if workbench.open_artifact:
        kind, artifact_id, name = workbench.open_artifact
        opened[kind] = {"id": artifact_id, "name": name}
    return opened
