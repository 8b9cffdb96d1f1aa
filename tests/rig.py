"""A workbench without a browser, for tests of tools and of the assistant."""

from datetime import UTC, datetime
from functools import cache

from subpoint.library.store import MemoryStore
from subpoint.native.host import NativeHost
from subpoint.scene.presets import preset_scene
from subpoint.tools.workbench import Workbench

NOON = datetime(2026, 7, 24, 12, tzinfo=UTC)
ISS = """ISS (ZARYA)
1 25544U 98067A   26204.83049110  .00009620  00000+0  18169-3 0  9994
2 25544  51.6314 118.7564 0006921 330.4598  29.5998 15.49124476577435
"""
EXPORTING = """{"format": "subpoint.workflow", "version": 1, "id": "w", "name": "Export", "steps": [
    {"tool": "find_passes", "arguments": {"hours": 1}},
    {"tool": "export_table", "arguments": {"result": "latest"}}]}"""


class StillHost(NativeHost):
    """Its wall clock stands until a test moves it. It draws no chart, so it runs in Pyodide too."""

    now_s = NOON.timestamp()
    workers = 1

    def wall_s(self):
        return self.now_s

    async def chart_to_svg(self, spec):
        return "<svg></svg>"


@cache
def _starter():
    return preset_scene("starter", NOON)


class Rig:
    def __init__(self, store=None, host=None):
        self.host = host or StillHost()
        self.store = store or MemoryStore()
        self.workbench = Workbench(self.host, self.store, _starter())

    async def call(self, tool, /, **arguments):
        """Return what `window.subpoint.call` would resolve to."""
        return (await self.workbench.call(tool, arguments)).for_caller()

    def next_visit(self):
        return Rig(self.store, self.host)
