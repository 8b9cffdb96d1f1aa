"""All tools, by name. Importing a module of `builtin` declares those in it."""

from importlib import import_module

from subpoint.tools.tool import DECLARED

_MODULES = (
    "analyses",
    "what_ifs",
    "assets",
    "planning",
    "imports",
    "celestrak",
    "view",
    "scene",
    "scenarios",
    "tables",
    "exports",
    "reports",
    "charts",
    "workflows",
    "library",
    "notes",
    "note_files",
)

for _module in _MODULES:
    import_module(f"subpoint.tools.builtin.{_module}")

TOOLS = DECLARED
