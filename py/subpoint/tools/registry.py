"""All tools, by name. Importing a module of `builtin` declares those in it.

A module is imported when first needed, so that the page starts without the engines.
"""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path

from subpoint.tools.tool import DECLARED, Tool

INDEX = Path(__file__).with_name("modules.json")
"""This file gives each tool's module. Without the page's build, modules are tried in turn."""

_PACKAGE = "subpoint.tools.builtin"
_MODULES = (
    "analyses",
    "what_ifs",
    "what_if_upkeep",
    "rain_fade",
    "burns",
    "assets",
    "constellations",
    "planning",
    "spacecraft",
    "targets",
    "radios",
    "climates",
    "radio_imports",
    "service_terms",
    "imports",
    "own_orbits",
    "site_imports",
    "celestrak",
    "view",
    "places",
    "scene",
    "interpretation",
    "scenarios",
    "tables",
    "exports",
    "ephemeris_export",
    "reports",
    "report_reviews",
    "report_files",
    "charts",
    "workflows",
    "workflow_runs",
    "library_search",
    "library",
    "notes",
    "note_files",
)
"""The modules are in the order in which their tools are listed."""

_WITH_ENGINES = (
    "analyses",
    "planning",
    "radios",
    "climates",
    "radio_imports",
    "service_terms",
    "workflows",
    "workflow_runs",
    "interpretation",
)


def load_tools() -> Iterator[None]:
    """Import one module at each step, those that need the engines last."""
    for module in sorted(_MODULES, key=lambda module: module in _WITH_ENGINES):
        yield
        import_module(f"{_PACKAGE}.{module}")


def module_of(name: str) -> str:
    return DECLARED[name].run.__module__.removeprefix(f"{_PACKAGE}.").split(".")[0]


def _place(name: str) -> int:
    return _MODULES.index(module_of(name))


@cache
def _index() -> dict[str, str]:
    return dict(json.loads(INDEX.read_bytes())) if INDEX.exists() else {}


class _Tools(Mapping[str, Tool]):
    def __getitem__(self, name: str) -> Tool:
        if name not in DECLARED and name in _index():
            import_module(f"{_PACKAGE}.{_index()[name]}")
        if name not in DECLARED:
            for _ in load_tools():
                if name in DECLARED:
                    break
        return DECLARED[name]

    def __iter__(self) -> Iterator[str]:
        for _ in load_tools():
            pass
        return iter(sorted(DECLARED, key=_place))

    def __len__(self) -> int:
        return sum(1 for _ in self)


TOOLS: Mapping[str, Tool] = _Tools()
