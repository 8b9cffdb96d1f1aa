"""The tool that describes a gateway's rotator."""

from typing import Any

from subpoint.core.arguments import argument
from subpoint.core.values import (
    Frozen,
    validated,
)
from subpoint.core.wording import listed
from subpoint.geometry.rotator import Rotator
from subpoint.scene.edits import replace_gateways
from subpoint.scene.lookup import find_gateway
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.planning.commitment import GROUP
from subpoint.tools.builtin.planning.terms import OfGateways
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.terms import in_a_phrase
from subpoint.tools.tool import tool


class RotatorLimits(Frozen):
    azimuth_min_deg: float | None = argument(None, "Least azimuth", synonyms="from")
    azimuth_max_deg: float | None = argument(None, "Greatest azimuth", synonyms="azimuth, to")
    elevation_min_deg: float | None = argument(None, "Least elevation")
    elevation_max_deg: float | None = argument(
        None, "Greatest elevation", description="180 lets it flip.", synonyms="elevation, tilt"
    )
    azimuth_rate_deg_s: float | None = argument(
        None, ge=0, description="0 for no limit.", emptied=0
    )
    elevation_rate_deg_s: float | None = argument(
        None, ge=0, description="0 for no limit.", emptied=0
    )

    def applied_to(self, rotator: Rotator | None) -> Rotator | None:
        given = self.model_dump(include=set(Rotator.model_fields), exclude_none=True)
        given |= {name: None for name, value in given.items() if "rate" in name and not value}
        return validated(Rotator, {**dict(rotator or {}), **given}) if given else rotator


class SetRotator(RotatorLimits, OfGateways):
    pass


def _present(scene: Scene, reference: str) -> dict[str, Any]:
    gateway = find_gateway(scene, reference)
    return {"gateway": gateway.id} | (gateway.rotator or Rotator()).model_dump(exclude_none=True)


@tool(GROUP, "A gateway's rotator", present=_present, listed_under="edit_gateway")
async def set_rotator(context: Context, args: SetRotator) -> Outcome:
    """Set the travel and the rates of a gateway's rotator, which pointing files then keep to.

    Synonyms: rotator limit, set rotator, rotator travel, azimuth limit, azimuth range, cable wrap,
        azimuth stop, rotator turns, pedestal limit, rotator azimuth from, rotator goes
    Examples: Set the rotator limits of Troll
    """
    scene = context.scene
    chosen = args.chosen(scene)
    changed = [site.replace(rotator=args.applied_to(site.rotator) or Rotator()) for site in chosen]
    given = in_a_phrase(SetRotator, args.model_dump(exclude={"gateway"}, exclude_none=True))
    return Outcome(
        f"Set the rotator of {listed([gateway.name for gateway in chosen]) or 'no gateway'}: "
        f"{given or 'what it had, or else 0° to 360° and 0° to 90°'}.",
        scene=replace_gateways(scene, *changed),
    )
