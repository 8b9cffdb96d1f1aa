"""Draws charts on CPython, with vl-convert."""

import json
import sys
from typing import Literal

from subpoint.core.errors import UnavailableError
from subpoint.core.pool import WorkerLostError, run_apart
from subpoint.documents.vega import Spec
from subpoint.native.workers import CREW
from subpoint.serve import SITE

ImageFormat = Literal["svg", "png"]

_LAND = SITE / "land.json"


async def drawn(spec: Spec, image_format: ImageFormat) -> bytes:
    """Return a chart's file.

    vl-convert's JavaScript engine reserves gigabytes that it never uses, and aborts its process if
    it is refused them. So under a cap on memory, a worker draws the chart.
    """
    if (cap_bytes := _memory_cap_bytes()) is None:
        return await _draw(spec, image_format)
    try:
        image: bytes = await run_apart(CREW, _draw, spec, [image_format])
    except WorkerLostError:
        raise UnavailableError(
            f"The chart could not be drawn under this process's cap of {cap_bytes / 2**30:,.1f} GB "
            "(ulimit -v or -d), since vl-convert reserves up to 70 GB of address space. "
            "Lift that cap, or export the scenario and draw the chart in the page. The results "
            "are unchanged, and their tables can be exported."
        ) from None
    return image


async def _draw(spec: Spec, image_format: ImageFormat, _runtime: object = None) -> bytes:
    """Draw a spec as SVG or PNG in this process, with the coastlines and no network."""
    import vl_convert

    # A clone that has not been built has no coastlines.
    land = json.loads(_LAND.read_bytes())["features"] if _LAND.is_file() else []
    spec = spec | {"datasets": {"land": land}}
    if image_format == "png":
        return vl_convert.vegalite_to_png(spec, scale=2, allowed_base_urls=[])
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()


def _memory_cap_bytes() -> int | None:
    """Return the lower soft limit on address space and data, or None if unset or not on Linux."""
    if sys.platform != "linux":
        return None
    import resource

    caps = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min((cap for cap in caps if cap != resource.RLIM_INFINITY), default=None)
