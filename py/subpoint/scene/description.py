"""Scenes in words: what one holds, and how two differ."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from subpoint.core.values import Frozen
from subpoint.core.wording import counted, shortened
from subpoint.scene.constellation import Constellation
from subpoint.scene.gateway import Gateway
from subpoint.scene.lookup import satellite_name
from subpoint.scene.mutations import (
    AntennaChange,
    AntennaOutage,
    RainFade,
    RaisedMask,
    ReducedCapacity,
)
from subpoint.scene.scene import Scene

Difference = tuple[str, str, str]
"""A difference says what differs, and how that is in the first scene and in the second."""


_COUNTED: tuple[tuple[str, str, Callable[[Scene], Iterable[object]]], ...] = (
    ("Windows, locks and bars", "window", lambda scene: scene.windows),
    ("Targets", "target", lambda scene: scene.targets.rows() if scene.targets else ()),
    ("Committed images", "image", lambda scene: scene.images),
    ("Transmitters", "transmitter", lambda scene: scene.transmitters),
    ("Committed plan", "contact", lambda scene: scene.plan.contacts if scene.plan else ()),
)
"""The parts of a scene whose members are counted, and not compared field by field."""


def contents(scene: Scene) -> str:
    """Say in a phrase how many satellites, gateways and other things a scene holds."""
    working = len(scene.working_gateway_ids)
    parts = [counted(len(scene.system.fleet), "satellite"), counted(working, "gateway")]
    if off := len(scene.gateways) - working:
        parts[-1] += f" ({off:,} more switched off)"
    if what_ifs := scene.describe_what_ifs():
        parts.append(counted(len(what_ifs), "what-if"))
    if scene.plan:
        parts.append(counted(len(scene.plan.booked), "committed contact"))
    if scene.targets:
        parts.append(counted(len(scene.targets), "target"))
    if scene.images:
        parts.append(counted(len(scene.images), "committed image"))
    return ", ".join(parts)


def differences(first: Scene, second: Scene) -> list[Difference]:
    """List each thing that differs between two scenes, with its value in each."""
    found = list(_asset_differences(first, second))
    before, after = (
        [*map(scene.describe, (*scene.outages, *scene.mutations))] for scene in (first, second)
    )
    found += [(text, "yes", "no") for text in before if text not in after]
    found += [(text, "no", "yes") for text in after if text not in before]
    found += _field_differences("Evaluation", first.evaluation, second.evaluation)
    found += _planning_differences(first, second)
    listed = {"constellations", "gateways", "mutations", "evaluation"}
    listed |= {"profiles", "windows", "plan", "outages", "targets", "images", "transmitters"}
    found += _field_differences("Scene", first, second, skip=listed)
    return found


def _asset_differences(first: Scene, second: Scene) -> Iterator[Difference]:
    """Yield how two scenes differ in their constellations and gateways, matched by name."""

    def by_label(scene: Scene) -> dict[str, Constellation | Gateway]:
        fleets = {f"Constellation {own.name}": own for own in scene.constellations}
        return fleets | {f"Gateway {scene.gateway_labels[own.id]}": own for own in scene.gateways}

    before, after = by_label(first), by_label(second)
    for name in before | after:
        old, new = before.get(name), after.get(name)
        if old is None or new is None:
            yield name, _presence(old), _presence(new)
            continue
        yield from _field_differences(
            name, old, new, skip={"elements", "id", "profile", "first_id", "first_name"}
        )
        if isinstance(old, Constellation) and isinstance(new, Constellation):
            yield from _field_differences(name, old.profile, new.profile)
        if getattr(old, "elements", None) != getattr(new, "elements", None):
            yield f"{name}: elements", _presence(old), _presence(new)


def _planning_differences(first: Scene, second: Scene) -> Iterator[Difference]:
    """Yield how two scenes differ in satellites' own settings, windows, targets and plans."""
    scenes = first, second
    before, after = first.own_profiles, second.own_profiles
    for number in sorted(before | after):
        old, new = before.get(number), after.get(number)
        holder = next((s for s in scenes if number in s.system.fleet.index_of), None)
        name = satellite_name(holder, number) if holder else f"Satellite {number}"
        if old and new:
            yield from _field_differences(name, old, new)
        else:
            yield f"{name}: settings of its own", _presence(old), _presence(new)
    for what, noun, members_of in _COUNTED:
        held, now = set(members_of(first)), set(members_of(second))
        if held != now:
            other = f", {len(now - held):,} of them different" if held and now - held else ""
            yield what, counted(len(held), noun), counted(len(now), noun) + other


def _presence(asset: Frozen | None) -> str:
    """Say whether a scene has an asset, with a constellation's size and epoch."""
    if not isinstance(asset, Constellation):
        return "present" if asset else "absent"
    epoch = np.datetime64(round(asset.median_epoch_s), "s").astype("datetime64[m]")
    return f"{counted(len(asset.elements), 'satellite')}, epoch {epoch}Z"


def _field_differences(
    what: str, old: Frozen, new: Frozen, skip: set[str] | None = None
) -> Iterator[Difference]:
    """Yield each difference between two models' fields, under a label that starts with `what`."""
    before, after = (model.model_dump(mode="json", exclude=skip) for model in (old, new))
    for field in before:
        yield from _within(f"{what}: {field}", before[field], after[field])


def _within(what: str, old: Any, new: Any) -> Iterator[Difference]:
    """Yield the differences within a setting, comparing hardware value by value."""
    if isinstance(old, list) and isinstance(new, list) and any(map(_is_hardware, old + new)):
        old, new = (
            {f"{item['band']} {item.get('antenna') or ''}".strip(): item for item in own}
            for own in (old, new)
        )
    if old != new and isinstance(old or new, dict):
        old, new = old or {}, new or {}
        for key in (key for key in old | new if key not in ("band", "antenna")):
            named = what if key in ("hardware", "dish") else f"{what}, {key}"
            yield from _within(named, old.get(key), new.get(key))
    elif old != new:
        yield what, shortened(str(old)), shortened(str(new))


def _is_hardware(value: object) -> bool:
    """Tell whether a dumped value is a radio or an antenna's band."""
    return isinstance(value, dict) and ("hardware" in value or "dish" in value)


def gateway_changes(scene: Scene, gateway_id: str) -> str:
    """Describe a gateway's what-ifs, other than a whole outage, briefly enough for a label."""
    tags = []
    for mutation in scene.system.mutations_at(gateway_id):
        if isinstance(mutation, RaisedMask):
            tags.append(f"mask {mutation.mask_deg:g}°")
        elif isinstance(mutation, AntennaChange):
            tags.append(f"antennas {mutation.change:+}")
        elif isinstance(mutation, AntennaOutage):
            tags.append(f"antenna {mutation.antenna} outage")
        elif isinstance(mutation, RainFade) and mutation.met_budgets:
            tags.append(f"fade {mutation.fade_db:.0f} dB")
        elif isinstance(mutation, ReducedCapacity | RainFade):
            tags.append(f"rate {mutation.rate_percent:.0f}%")
    return shortened(", ".join(tags), 40)
