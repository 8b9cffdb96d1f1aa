"""This script runs the console once in Pyodide, and writes what builder/opening.py reads.

Its argument is the folder to write to.
"""

import json
import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import subpoint
from subpoint.assistant.conversation import Conversation
from subpoint.core.progress import finish
from subpoint.documents.templating import COMPILED
from subpoint.library.store import MemoryStore
from subpoint.scene.presets import preset_scene
from subpoint.tools import registry
from subpoint.tools.workbench import Workbench
from subpoint.views import chat, composer, fleet
from subpoint.views.page import Page
from subpoint.views.rendering import compile_templates

# Any day would do. A fixed one makes every build the same.
_MIDNIGHT = datetime(2026, 1, 1, tzinfo=UTC)
# None of these depends on the hour or on the visitor's settings.
_REGIONS = ("launch", "fleet", "transcript-top", "examples")


def _first_regions() -> dict[str, str]:
    """Return the HTML that the page shows before Python is up, by the id of its element."""
    sent: list[tuple[str, Any]] = []
    host: Any = SimpleNamespace(wall_s=_MIDNIGHT.timestamp)
    screen: Any = SimpleNamespace(send=lambda *message: sent.append(message))
    workbench = Workbench(host, MemoryStore(), preset_scene("starter", _MIDNIGHT))
    page = Page(Conversation(workbench, cast(Any, None)), screen, has_tools=True)
    for paint in (
        fleet.paint_menus,
        fleet.paint_fleet,
        chat.paint_transcript,
        composer.paint_composer,
    ):
        finish(cast(Any, paint(page)))
    shown = {payload["id"]: payload["html"] for name, payload in sent if name == "region"}
    return {region: shown[region] for region in _REGIONS}


def _write(file: Path, content: Any) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(content, separators=(",", ":")))


def rehearse(folder: Path) -> None:
    def shipped(path: Path) -> Path:
        return folder / "files" / path.relative_to(Path(subpoint.__file__).parent.parent)

    _write(shipped(registry.INDEX), {name: registry.module_of(name) for name in registry.TOOLS})
    COMPILED.mkdir()
    compile_templates()
    shutil.copytree(COMPILED, shipped(COMPILED), copy_function=shutil.copyfile)
    _write(folder / "regions.json", _first_regions())


if __name__ == "__main__":
    rehearse(Path(sys.argv[1]))
