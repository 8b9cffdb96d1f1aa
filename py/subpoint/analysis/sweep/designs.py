"""The designs that a sweep asks for."""

import math
import re
from collections.abc import Collection, Mapping
from datetime import datetime
from itertools import product
from typing import Annotated, Any

from pydantic import BeforeValidator

from subpoint.analysis.study import Study, Window
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, LimitError
from subpoint.core.values import (
    Frozen,
    MaskDeg,
    Name,
    validated,
)
from subpoint.core.wording import listed, shortened
from subpoint.results.findings import Insight
from subpoint.scene.constellation import Constellation
from subpoint.scene.design import AltitudeKm, LocalHours, Walker
from subpoint.scene.lookup import constellation_named, find_constellation, find_satellites
from subpoint.scene.profile import Profile
from subpoint.scene.scene import Scene

MOST_DESIGNS = 100
DESIGN_EXAMPLE = "Broad 53:1584/72/39 550"

_NUMBER = r"(\d+(?:\.\d+)?)"
_RANGE = re.compile(rf"{_NUMBER} *(?:to|\.\.|-|:) *{_NUMBER}(?: *(?:by|step|:) *{_NUMBER})?")
_NOTATION = re.compile(
    rf"(?:(.*?):? )??(?:{_NUMBER}°?|sso): ?(\d+)/(\d+)/(\d+) (?:at )?{_NUMBER} ?(?:km)?"
    r"(?: (star|delta))?",
    re.IGNORECASE,
)
_OF_A_PATTERN = ("planes", "per_plane", "altitudes_km", "inclinations_deg")
_FALLBACK = Walker(satellites=60, planes=6, phasing=1, altitude_km=800, inclination_deg=60)


def _written_out(value: Any, *, as_hours: bool = False) -> Any:
    """Expand each range, such as `500 to 800 by 100`. With `as_hours`, `10:30` is 10.5."""
    values: list[Any] = []
    for item in value if isinstance(value, list | tuple) else [value]:
        if time := re.fullmatch(r"(\d\d?):([0-5]\d)", str(item).strip()) if as_hours else None:
            values.append(round(int(time[1]) + int(time[2]) / 60, 6))
            continue
        if not (match := _RANGE.fullmatch(str(item)[:100].strip())):
            values.append(item)
            continue
        first, last, step = map(float, match.groups("1"))
        count = math.floor((last - first) / step + 1e-9) + 1 if step else 0
        if not 1 <= count <= MOST_DESIGNS:
            raise ValueError(f"write a range of 1 to {MOST_DESIGNS} values, like 500 to 800 by 100")
        values += [round(first + index * step, 9) for index in range(count)]
    return values


_RANGES = BeforeValidator(lambda value: _written_out(value))
_TIMES = BeforeValidator(lambda value: _written_out(value, as_hours=True))


class Design(Frozen):
    name: Name
    walker: Walker
    mask_deg: MaskDeg | None = None
    profile: Profile = Profile.model_construct()
    crosslinks: bool | None = None
    """A design that varies one of the scene's constellations has its profile and crosslinks."""

    @classmethod
    def of(cls, constellation: Constellation) -> "Design":
        """Return the design of a constellation, which must have been made from a Walker pattern."""
        assert constellation.design
        return cls(
            name=shortened(constellation.name, 40),
            walker=constellation.design,
            profile=constellation.profile,
            crosslinks=constellation.crosslinks,
        )


class DesignRanges(Frozen):
    planes: Annotated[tuple[int, ...], _RANGES] = argument(
        (), description='Values, or "4 to 8 by 2".', synonyms="plane"
    )
    per_plane: Annotated[tuple[int, ...], _RANGES] = argument((), synonyms="per plane")
    altitudes_km: Annotated[tuple[AltitudeKm, ...], _RANGES] = argument((), synonyms="altitude")
    inclinations_deg: Annotated[tuple[float, ...], _RANGES] = argument(
        (), synonyms="inclination, inclined"
    )
    ltans_hours: Annotated[tuple[LocalHours, ...], _TIMES] = argument(
        (), "LTANs", description="Local times of the ascending node.", synonyms="ltan, node time"
    )
    ltdns_hours: Annotated[tuple[LocalHours, ...], _TIMES] = argument(
        (),
        "LTDNs",
        description="Or of the descending one.",
        synonyms="ltdn",
        section="More options",
    )
    masks_deg: Annotated[tuple[MaskDeg, ...], _RANGES] = argument((), "Masks", synonyms="mask")
    designs: tuple[Name, ...] = argument(
        (),
        description=f'To start from: designed constellations, or like "{DESIGN_EXAMPLE}" '
        "(name i:T/P/F km).",
        otherwise="the last one",
        section="More options",
    )


def designs_of(study: Study, ranges: DesignRanges) -> list[Design]:
    """List every combination that is asked for, or else the neighbours of one design."""
    if ranges.ltans_hours and ranges.ltdns_hours:
        raise InputError("Give ltans_hours or ltdns_hours, not both.")
    axes = [
        list(dict.fromkeys(getattr(ranges, name))) or [None]
        for name in (*_OF_A_PATTERN, "masks_deg", "ltans_hours", "ltdns_hours")
    ]
    if (count := math.prod(map(len, axes)) * max(1, len(ranges.designs))) > MOST_DESIGNS:
        raise LimitError(
            f"That makes {count:,} designs, and a sweep takes at most {MOST_DESIGNS}. "
            "Give fewer values."
        )
    bases = [_named(study, typed) for typed in ranges.designs] or [_in_scene(study)]
    if len(bases) == 1 and all(axis == [None] for axis in axes):
        base = bases[0].walker
        step = max(1, base.planes // 4)
        axes[0] = [
            planes for planes in range(base.planes - step, base.planes + step + 1, step) if planes
        ]
        axes[2] = [round(base.altitude_km * share) for share in (1, 1.25, 1.5)]
    designs = {}
    for base_design, values in product(bases, product(*axes)):
        design = _varied(base_design, *values)
        designs[design.name, design.walker, design.mask_deg] = design
    if len({name for name, _, _ in designs}) < len(designs):
        raise InputError("Two different designs have the same name. Give each its own.")
    return list(designs.values())


def _varied(
    base: Design,
    planes: int | None,
    per_plane: int | None,
    altitude_km: float | None,
    inclination_deg: float | None,
    mask_deg: float | None,
    ltan_hours: float | None,
    ltdn_hours: float | None,
) -> Design:
    """Return a design with the given values in place of its own, and named after them."""
    old = base.walker
    new_planes = old.planes if planes is None else planes
    in_plane = old.satellites // old.planes if per_plane is None else per_plane
    changes = {"altitude_km": altitude_km, "inclination_deg": inclination_deg}
    node = {"raan_deg": 0, "ltan_hours": ltan_hours, "ltdn_hours": ltdn_hours}
    # The planes keep their offset in slots, and their nodes the same span.
    scale = new_planes / old.planes
    walker = old.replace(
        planes=new_planes,
        satellites=new_planes * in_plane,
        phasing=max(0, int(old.phasing * scale + 0.5)),
        node_spacing_deg=old.node_spacing_deg
        and min(360, round(old.node_spacing_deg * old.planes / max(new_planes, 1), 6)),
        **{name: value for name, value in changes.items() if value is not None},
        **({} if ltan_hours is None and ltdn_hours is None else node),
    )
    parts = [f"{new_planes}×{in_plane}"] if (planes, per_plane) != (None, None) else []
    values = altitude_km, inclination_deg, ltan_hours, ltdn_hours, mask_deg
    patterns = "{:g} km", "{:g}°", "LTAN {:g} h", "LTDN {:g} h", "mask {:g}°"
    parts += [text.format(v) for text, v in zip(patterns, values, strict=True) if v is not None]
    return base.replace(name=" ".join([base.name, *parts]), walker=walker, mask_deg=mask_deg)


def _last_designed(scene: Scene, chosen: Collection[int] | None) -> Constellation | None:
    """Return the last designed constellation that is on and holds a chosen satellite."""
    designed = [group for group in scene.constellations if group.design and group.enabled]
    holding = [
        g for g in designed if not chosen or not g.elements.index_of.keys().isdisjoint(chosen)
    ]
    return holding[-1] if holding else None


def _in_scene(study: Study) -> Design:
    """Return the design that a sweep varies when its call names none."""
    group = _last_designed(study.scene, study.satellite_ids)
    return Design.of(group) if group else Design(name="Walker", walker=_FALLBACK)


def ask_for_a_design(scene: Scene, given: Mapping[str, Any], _start: datetime) -> dict[str, Any]:
    """Refuse a new sweep in which an example would stand in for imported satellites.

    Only a scene with no satellites starts from the example. This gives no defaults.
    """
    said = {name for name in DesignRanges.model_fields if given.get(name)}
    unsaid = [name for name in _OF_A_PATTERN if name not in said]
    is_of_own_fleet = len(scene.system.fleet) or said == {"masks_deg"}
    if "designs" in said or not (unsaid and is_of_own_fleet):
        return {}
    typed = Window(satellites=given.get("satellites")).satellites
    if _last_designed(scene, find_satellites(scene, typed or ())):
        return {}
    raise InputError(
        "A sweep varies a designed constellation, and imported satellites have no design. "
        f"Give {listed(unsaid)}, or name a design, like “{DESIGN_EXAMPLE}”. "
        "For the imported satellites themselves, run the analysis once for each value."
    )


def starting_point(study: Study) -> Insight:
    """Say which design a sweep varies when its call names none."""
    design = _in_scene(study)
    whose = f"{design.name}, the scene's last designed constellation"
    whose = "an example" if design.walker is _FALLBACK else whose
    text = f"No design was named, so these vary {whose}: {design.walker.describe()}."
    return Insight(title="Starting point", text=text)


def _named(study: Study, typed: str) -> Design:
    """Read a design from Walker's notation, or take that of the constellation of this name."""
    match = _NOTATION.fullmatch(" ".join(typed[:200].split()))
    if match and not constellation_named(study.scene, typed):
        names = ("inclination_deg", "satellites", "planes", "phasing", "altitude_km")
        fields = dict(zip(names, match.groups()[1:], strict=False))
        walker = validated(Walker, fields | {"pattern": (match[7] or "delta").lower()})
        return Design(name=shortened(match[1] or typed, 40), walker=walker)
    hint = f"Write a design like “{DESIGN_EXAMPLE}”: a name, i:T/P/F and the altitude in km."
    try:
        found = find_constellation(study.scene, typed)
    except InputError as error:
        raise InputError(f"{error} {hint}") from None
    if not found.design:
        raise InputError(f"{shortened(found.name)} was imported, so it has no design. {hint}")
    return Design.of(found)
