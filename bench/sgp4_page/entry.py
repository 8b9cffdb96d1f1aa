import time

from subpoint.browser.bridge import serve
from subpoint.core.progress import Progress
from subpoint.formats.elements.reading import read_elements
from subpoint.motion.sgp4.propagator import Propagator

held = {}


async def handle(method, payload):
    if method == "load":
        held["propagator"] = Propagator((await read_elements(payload["text"], Progress())).elements)
        return None
    propagator = held["propagator"]
    if method == "propagate":
        began = time.perf_counter()
        held["positions"] = propagator.positions_teme_km(payload["times_s"])
        return time.perf_counter() - began
    return held["positions"][[propagator.ids.tolist().index(id_) for id_ in payload["ids"]]]


serve(handle)
