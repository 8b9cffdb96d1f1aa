"""A gateway's site and terms, and a satellite's profile, as the arguments that would set them."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, Field

from subpoint.core.values import Frozen, SatelliteNames
from subpoint.core.wording import counted, listed, shortened
from subpoint.formats.sites.gateway_headers import TERMS
from subpoint.scene.billing import account_of, as_given, committed_min_per_month
from subpoint.scene.gateway import Gateway
from subpoint.scene.lookup import (
    constellation_named,
    find_gateway,
    find_gateways,
    find_profile,
    find_provider,
    folded,
    providers,
)
from subpoint.scene.provider_limits import stated_limits
from subpoint.scene.scene import Scene
from subpoint.tools.schema import fields_of, plain_schema


class ForSatellites(Frozen):
    """The first argument of a tool that changes satellites' profiles."""

    satellites: SatelliteNames = Field(
        min_length=1, description="Constellations, numbers or names."
    )


def is_all(typed: Sequence[str]) -> bool:
    """Tell whether a typed list of bands or gateways sets no limit."""
    return [folded(text) for text in typed] in ([], ["any"], ["all"], ["none"])


def allowed_gateways(scene: Scene, typed: Sequence[str]) -> list[str] | None:
    """Return the ids of the gateways to which a constellation is limited, or None for all."""
    return None if is_all(typed) else sorted({site.id for site in find_gateways(scene, typed)})


def _written(band: str, rate_mbps: float | None, minutes: float | None = None) -> str:
    """Write a band with its rate and its minutes per orbit, as it is typed in a form."""
    limit = f" {minutes:g}{'' if rate_mbps else ' min'}" if minutes else ""
    return band + (f" {rate_mbps:g}" if rate_mbps else "") + limit


def gateway_site(scene: Scene, reference: str) -> dict[str, Any]:
    """Return a gateway's site, as arguments of `edit_gateway`."""
    return find_gateway(scene, reference).model_dump(mode="json")


def in_a_phrase(model: type[BaseModel], changes: Mapping[str, Any]) -> str:
    """Say what these arguments set, as in `mask 5°, no storage`."""
    phrases = []
    for field in fields_of(plain_schema(model)):
        if field.name not in changes:
            continue
        value, label = changes[field.name], field.label.lower()
        if value is None or value is False or value in ((), ""):
            phrases.append(f"no {label}")
        elif value is True:
            phrases.append(label)
        elif field.unit == "s" and value >= 3600:
            phrases.append(f"{label} {value / 3600:,.4g} h")
        elif field.control == "pairs":
            phrases.append(f"a {label} of {counted(len(value), 'point')}")
        elif field.kind == "number":
            phrases.append(f"{label} {value:,.10g} {field.unit}".replace(" °", "°").strip())
        else:
            phrases.append(f"{label} {listed(value) if field.kind == 'list' else shortened(value)}")
    return ", ".join(phrases)


def gateway_terms(scene: Scene, reference: str) -> dict[str, Any]:
    """Return a gateway's terms, as arguments of `set_gateway_terms`."""
    gateway = find_gateway(scene, reference)
    return {"gateway": gateway.id} | _shared_terms(scene, [gateway])


def provider_terms(scene: Scene, reference: str) -> dict[str, Any]:
    """Return the terms that all of a provider's gateways share, for `set_provider_terms`."""
    name = find_provider(scene, reference)
    return {"provider": name} | _shared_terms(scene, providers(scene)[name])


def _shared_terms(scene: Scene, gateways: Sequence[Gateway]) -> dict[str, Any]:
    """Return the terms on which all these gateways agree, and the first's committed minutes."""

    def terms_of(gateway: Gateway) -> dict[str, Any]:
        bands = [_written(band.name, band.rate_mbps) for band in gateway.bands] or ["any"]
        given = {
            n: value for n, value in as_given(gateway).items() if n in (*TERMS, "antenna_mbps")
        }
        return {"bands": bands} | given | stated_limits(gateway)

    first, *others = map(terms_of, gateways)
    shared = {n: value for n, value in first.items() if all(other[n] == value for other in others)}
    minutes = committed_min_per_month(scene.gateways, account_of(gateways[0]))
    return shared | {"committed_min_per_month": minutes}


def satellite_profile(scene: Scene, reference: str) -> dict[str, Any]:
    """Return a constellation's or satellite's profile, as arguments of `set_satellite_profile`."""
    group, profile = constellation_named(scene, reference), find_profile(scene, reference)
    radios = [_written(r.band, r.rate_mbps, r.transmit_min_per_orbit) for r in profile.radios]
    values = profile.model_dump(exclude_none=True, exclude={"from_preset", "payload", "power"}) | {
        "satellites": [reference],
        "radios": radios or ["any"],
    }
    if group and group.gateways != ():
        values["gateways"] = [scene.gateway_labels[key] for key in group.gateways or ()] or ["all"]
    return values
