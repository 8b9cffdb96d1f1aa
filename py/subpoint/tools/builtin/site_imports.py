"""Gateway lists and horizon masks into the scene."""

from collections import Counter
from collections.abc import Sequence

from subpoint.core.errors import InputError, Offer
from subpoint.core.values import GatewayName
from subpoint.core.wording import counted, listed
from subpoint.formats.kinds import refuse_other_kinds
from subpoint.formats.remarks import not_read
from subpoint.formats.sites.gateways import read_gateways
from subpoint.formats.sites.horizon import read_horizon
from subpoint.scene import edits
from subpoint.scene.billing import as_given, with_terms
from subpoint.scene.gateway import Gateway
from subpoint.scene.hardware_edits import with_climate
from subpoint.scene.lookup import find_gateway, folded
from subpoint.scene.profile import band_key
from subpoint.tools.builtin.source import (
    IN_BASELINE,
    Source,
    TableSource,
    import_outcome,
)
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

GROUP = "Import"

_MOST_LINES = 20
_LABELS = {
    "height_m": "height",
    "mask_deg": "mask",
    "setup_s": "set-up",
    "teardown_s": "tear-down",
    "lat_deg": "latitude",
    "lon_deg": "longitude",
}


class ImportGateways(TableSource):
    baseline: bool = IN_BASELINE


@tool(GROUP, "Import gateways", edits=True)
async def import_gateways(context: Context, args: ImportGateways) -> Outcome:
    """Import a list of gateways (CSV, JSON, KML or .qth). One that is already there is updated.

    Synonyms: import gateway, load gateway, upload gateway, gateway file
    Examples: Import a list of ground stations
    """
    read = read_gateways(args.content(context), args.columns)
    held = [gateway for gateway in context.scene.gateways if gateway.injected != args.baseline]
    names = {folded(gateway.name) for gateway in read.gateways}
    # One that was renamed here is still under its first name in the list that it came from.
    as_listed = [
        gateway.replace(name=gateway.first_name)
        if gateway.first_name and folded(gateway.name) not in names
        else gateway
        for gateway in held
    ]
    by_id = {gateway.id: gateway for gateway in held}
    twins = {at: by_id[old.id] for at, old in _twins(read.gateways, as_listed).items()}
    updated = {old.id: _updated(old, read.gateways[at]) for at, old in twins.items()}
    fresh = [
        gateway.replace(injected=not args.baseline)
        for at, gateway in enumerate(read.gateways)
        if at not in twins
    ]
    scene = edits.add_gateways(edits.replace_gateways(context.scene, *updated.values()), fresh)

    lines = [f"Already there, and updated: {counted(len(updated), 'gateway')}."] if updated else []
    changes = [text for old in twins.values() if (text := _changes(old, updated[old.id]))]
    lines += changes[:_MOST_LINES]
    if changes[_MOST_LINES:]:
        lines.append(f"{counted(len(changes) - _MOST_LINES, 'other gateway')} changed too.")
    before = Counter(folded(gateway.name) for gateway in context.scene.gateways)
    if namesakes := sorted({gateway.name for gateway in fresh if before[folded(gateway.name)]}):
        lines.append(f"Kept apart from others of the same name: {listed(namesakes)}.")
    imported = [*updated.values(), *scene.gateways[len(context.scene.gateways) :]]
    off = [gateway for gateway in imported if not gateway.enabled]
    warnings = read.warnings
    offers = []
    if off:
        warnings = [
            f"Switched off, as planned or not in service: {counted(len(off), 'gateway')} "
            f"({listed([site.name for site in off])}). Analyses leave them out until they are "
            "switched on.",
            *warnings,
        ]
        arguments = {"gateways": [site.id for site in off], "enabled": True}
        offers.append(Offer("Switch them on", "toggle_gateways", arguments))
    if any(gateway.preset for gateway in scene.gateways):
        offers.append(Offer("Remove the starter sites", "remove_preset", {"satellites": False}))
    message = f"Imported {counted(len(read.gateways), 'gateway')}."
    counts = {"imported": len(read.gateways), "replaced": len(updated), "switched_off": len(off)}
    data = {**counts, "changes": changes, "unread": read.unread}
    return import_outcome(scene, read.rejected, message, data, lines, warnings, offers)


def _twins(offered: Sequence[Gateway], held: Sequence[Gateway]) -> dict[int, Gateway]:
    """Map places in the list to the gateways that they update. Two providers may share a site."""
    free: dict[tuple[str, float, float], list[Gateway]] = {}
    for gateway in held:
        free.setdefault(_identity(gateway), []).append(gateway)
    twins: dict[int, Gateway] = {}
    for needs_same_provider in (True, False):
        for at, new in enumerate(offered):
            for old in [] if at in twins else free.get(_identity(new), []):
                is_open = not (needs_same_provider or (old.provider and new.provider))
                if is_open or folded(old.provider) == folded(new.provider):
                    twins[at] = old
                    free[_identity(new)].remove(old)
                    break
    # A provider has one site of a name, so one that is listed elsewhere has moved.
    uses = Counter(map(_provider_and_name, offered)), Counter(map(_provider_and_name, held))
    left = {_provider_and_name(old): old for olds in free.values() for old in olds if old.provider}
    for at, new in enumerate(offered):
        key = _provider_and_name(new)
        if at not in twins and key in left and uses[0][key] == uses[1][key] == 1:
            twins[at] = left[key]
    return twins


def _provider_and_name(gateway: Gateway) -> tuple[str, str]:
    return folded(gateway.provider), folded(gateway.name)


def _identity(gateway: Gateway) -> tuple[str, float, float]:
    return folded(gateway.name), round(gateway.lat_deg, 4), round(gateway.lon_deg, 4)


def _updated(old: Gateway, new: Gateway) -> Gateway:
    """Update a gateway from a list, keeping what the list does not state, down to a band's rate."""
    stated = new.model_dump(exclude_unset=True)
    if folded(new.name) == folded(old.first_name):
        del stated["name"]
    rates = {band_key(band.name): band.rate_mbps for band in old.bands}
    for band in stated.get("bands", ()):
        band["rate_mbps"] = band.get("rate_mbps") or rates.get(band_key(band["name"]))
    climate = {
        name: value for name, value in stated.pop("climate", {}).items() if value is not None
    }
    return with_climate(with_terms(old, stated | {"preset": False}), climate)


def _changes(old: Gateway, new: Gateway) -> str:
    """Say which of a gateway's fields have changed, and from what to what."""
    before, after = as_given(old), as_given(new)
    parts = [
        f"{_LABELS.get(field, field.replace('_', ' '))} from {_shown(old, field)} to "
        f"{_shown(new, field)}"
        for field in before
        if field != "preset" and (before[field] or 0) != (after[field] or 0)
    ]
    return f"{old.name}: {'; '.join(parts)}." if parts else ""


def _shown(gateway: Gateway, field: str) -> str:
    """Write one field of a gateway as a sentence about its change shows it."""
    value = None if as_given(gateway)[field] is None else getattr(gateway, field)
    if isinstance(value, bool):
        value = "yes" if value else "no"
    elif field == "bands":
        value = ", ".join(
            f"{b.name} {b.rate_mbps:g}" if b.rate_mbps else b.name for b in gateway.bands
        )
    elif field == "climate" and gateway.climate:
        value = "/".join(f"{value:g}" for _, value in gateway.climate if value is not None)
    elif field == "horizon":
        value = counted(len(gateway.horizon), "point")
    unit = {"deg": "°", "m": " m", "s": " s"}.get(field.rpartition("_")[2], "")
    return f"{value:.10g}{unit}" if isinstance(value, float) else str(value or "none")


class ImportHorizon(Source):
    gateway: GatewayName


@tool(GROUP, "Import a horizon", edits=True, listed_under="import_gateways")
async def import_horizon(context: Context, args: ImportHorizon) -> Outcome:
    """Give a gateway the horizon in a mask file: STK's .aem, or a table of azimuth and elevation.

    Synonyms: import horizon, load horizon, upload horizon, horizon file, mask file, aem
    Examples: Import a horizon file for Troll
    """
    gateway, text = find_gateway(context.scene, args.gateway), args.content(context)
    try:
        read = read_horizon(text)
    except InputError:
        refuse_other_kinds(text, "horizon")
        raise
    low_deg, high_deg = (f(elevation for _, elevation in read.points) for f in (min, max))
    warnings, offers = [*read.warnings, *not_read(read.unread)], []
    if gateway.horizon:
        warnings.append(f"It replaces a horizon of {counted(len(gateway.horizon), 'point')}.")
    if gateway.mask_deg > low_deg:
        warnings.append(
            f"{gateway.name}'s mask of {gateway.mask_deg:g}° still applies where the horizon is "
            "lower."
        )
        lowered = {"gateway": gateway.id, "mask_deg": low_deg}
        offers.append(Offer(f"Lower the mask to {low_deg:g}°", "edit_gateway", lowered))
    changed = gateway.replace(horizon=read.points, preset=False)
    return Outcome(
        f"{gateway.name} has a horizon of {counted(len(read.points), 'point')}, "
        f"from {low_deg:g}° to {high_deg:g}°.",
        {"imported": len(read.points), "unread": read.unread},
        warnings=warnings,
        offers=offers,
        scene=edits.replace_gateways(context.scene, changed),
    )
