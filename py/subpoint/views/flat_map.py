"""What the flat map draws beyond the globe's layers: ground tracks and footprints."""

from statistics import mode
from typing import Any

import numpy as np

from subpoint.analysis.live import Instant
from subpoint.motion.frames import teme_to_ecef
from subpoint.scene.gateway import Gateway
from subpoint.views.layers import LayersState
from subpoint.views.page import Page
from subpoint.views.rendering import render

_MOST_DRAWN = 24
_FEW = 6
_SHORT_TRACK_S = 15 * 60
_POINTS_AHEAD = 120


def ground_layers(page: Page, now: Instant) -> dict[str, Any]:
    """Return the flat map's footprints and its ground tracks, which are Earth-fixed and in km.

    Only a few tracks run a whole orbit ahead, since more would hide the map.
    """
    study, selection = now.study, page.workbench.view.selection
    sites = [at for at, g in enumerate(study.gateways) if any(s.id == g.id for s in selection)]
    indices = [study.fleet.index_of[int(s.id)] for s in selection if s.kind == "satellite"]
    which, is_whole = "selected", True
    has_overlay = page.state(LayersState).overlay is not None
    # Over a result's map, only what the operator has asked for is drawn.
    is_free = not indices and not has_overlay
    if is_free and sites:
        in_view = now.in_view[1][np.isin(now.in_view[0], sites)]
        indices, which, is_whole = np.unique(in_view).tolist(), "in view", False
    elif is_free:
        is_whole = len(study.fleet) <= _FEW
        indices = (
            [*range(len(study.fleet))] if is_whole else [satellite for _, satellite in now.links]
        )
        which = "in the fleet" if is_whole else "linked"
    drawn = np.array(sorted(indices)[:_MOST_DRAWN], np.intp)
    is_whole &= len(drawn) <= _FEW
    masks_deg = [
        gateway.mask_deg for gateway in [study.gateways[s] for s in sites] or study.gateways
    ]
    mask_deg = study.scene.evaluation.mask_deg
    if mask_deg is None:
        mask_deg = mode(masks_deg or [Gateway.model_fields["mask_deg"].default])

    shares = np.arange(-_POINTS_AHEAD // 5, _POINTS_AHEAD + 1, 1 if is_whole else 4) / _POINTS_AHEAD
    lengths_s = study.motion.mean_orbits(drawn).period_s.tolist() if is_whole else [_SHORT_TRACK_S]
    behind, ahead = [], []
    for some, length_s in zip(drawn[:, None] if is_whole else [drawn], lengths_s, strict=True):
        times_s = now.time_s + length_s * shares
        tracks_km = teme_to_ecef(study.motion.positions_teme_km(times_s, some), times_s)
        behind += [track_km[shares <= 0].astype(np.float32) for track_km in tracks_km]
        ahead += [track_km[shares >= 0].astype(np.float32) for track_km in tracks_km]
    note = render(
        "map-note.html",
        count=len(indices),
        drawn=len(drawn),
        is_part=len(drawn) < len(indices),
        which=which,
        has_overlay=has_overlay,
        mask_deg=mask_deg,
        length="one orbit" if is_whole else f"{_SHORT_TRACK_S // 60} min",
    )
    page.show("map-note", note)
    footprints = {"indices": drawn.astype(np.int32), "mask_deg": mask_deg}
    return {"tracks": {"behind": behind, "ahead": ahead}, "footprints": footprints}
