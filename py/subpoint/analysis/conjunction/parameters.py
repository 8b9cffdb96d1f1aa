"""The arguments of `assess_conjunction`."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np

from subpoint.analysis.study import Window
from subpoint.core.arguments import argument
from subpoint.core.constants import Floats
from subpoint.core.values import Frozen, GatewayNames, Hours, MaskDeg, Moment, SatelliteNames
from subpoint.scene.scene import Scene

_TRIAL, _CONTACTS = "Trial burn", "Contacts after the burn"


_impulse = partial(argument, None, section=_TRIAL, ge=-50, le=50)


class _Messages(Frozen):
    """The messages' arguments, in a base class listed last so that a form starts with them."""

    text: str | None = argument(
        None,
        "Messages",
        description="A CDM as KVN or XML, or several for one event, one after another.",
        control="file",
    )
    attachment: str | None = argument(
        None, description="In place of text: an attached file's name.", control="none"
    )
    hard_body_radius_m: float | None = argument(
        None,
        "Hard-body radius",
        "m",
        description="The sum of the radii of spheres that enclose the two objects.",
        synonyms="radius, hbr, hard body",
        otherwise="the message's",
        gt=0,
        le=1000,
    )
    burn_time: Moment | None = argument(
        None, description="Of a trial impulse by the message's first object.", section=_TRIAL
    )
    burn_along_track_m_s: float | None = _impulse(
        "Along-track", description="Forwards is positive.", synonyms="along track"
    )
    burn_radial_m_s: float | None = _impulse(
        "Radial", description="Upwards is positive.", synonyms="radial"
    )
    burn_cross_track_m_s: float | None = _impulse(
        "Cross-track", description="Along the normal.", synonyms="cross track"
    )


class ConjunctionParameters(Window, _Messages):
    start: Moment | None = argument(None, otherwise="the burn's time", control="none")
    hours: Hours = argument(
        24.0, description="For which passes are compared.", section=_CONTACTS, gt=0
    )
    mask_deg: MaskDeg | None = argument(None, otherwise="each gateway's", section=_CONTACTS)
    satellites: SatelliteNames | None = argument(
        None,
        "Satellite",
        description="The scene's satellite that is the message's first object.",
        otherwise="by its number",
        section=_CONTACTS,
    )
    gateways: GatewayNames | None = argument(None, otherwise="all", section=_CONTACTS)

    @property
    def burn_rtn_m_s(self) -> Floats:
        parts = self.burn_radial_m_s, self.burn_along_track_m_s, self.burn_cross_track_m_s
        return np.array([part or 0.0 for part in parts])

    def scene_studied(self, scene: Scene) -> Scene:
        return scene if self.burn_time else Scene()


def from_the_burn(scene: Scene, given: Mapping[str, Any], start: datetime) -> dict[str, Any]:
    """Return the trial burn's time as the default start, if there is a burn."""
    return {"start": given["burn_time"]} if given.get("burn_time") else {}
