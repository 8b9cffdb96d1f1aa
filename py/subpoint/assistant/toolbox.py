"""Which tools a request offers. Always a finder, with the short list or those for the message."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from subpoint.assistant.guidance import Guidance
from subpoint.assistant.messages import Wire, as_sent
from subpoint.assistant.providers.adapter import Adapter
from subpoint.assistant.short_list import FINDER, FindTools, found_by, short_list
from subpoint.core.progress import Progress
from subpoint.language.ranking import nearest_tools
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import Tool

_FOR_THE_MESSAGE = 3
_SHORT_FIELDS = 5
_LOADED_AT_ONCE = 3
# With the short list, this stays under the 128 tools that Chat Completions takes.
_MOST_LOADED = 48


class Toolbox:
    """The tools that a model is offered. One that it loads stays for one turn."""

    def __init__(self, tools: Mapping[str, Tool], adapter: Adapter) -> None:
        self._tools, self._adapter = tools, adapter
        self._loaded: list[str] = []
        self._for_the_message: dict[str, Tool] = {}
        description = 'Load other tools: those under "See also", or any if none of these fits.'
        self.finder = Tool(FINDER, "Assistant", description, FindTools, self.find)

    async def find(self, args: FindTools) -> Outcome:
        """Search the tools for the model, load the best matches, and describe those found."""
        found = found_by(args.query, self._tools, _LOADED_AT_ONCE + 3)
        self.load(*(tool.name for tool in found[:_LOADED_AT_ONCE]))
        if not found:
            return Outcome(
                "No tool matches. Search for one by name.", {"names": " ".join(self._tools)}
            )
        lines = [f"{tool.name}: {tool.description}" for tool in found]
        return Outcome("The best matches are loaded.", {"tools": lines}, lines)

    def load(self, *names: str) -> None:
        known = [name for name in names if name in self._tools]
        self._loaded = [*dict.fromkeys([*known, *self._loaded])][:_MOST_LOADED]

    def choose_for(self, message: str, guidance: Guidance) -> None:
        """Choose the tools of the best reading or, without one, those nearest to the message."""
        given: dict[str, set[str]] = {}
        for call in guidance.best or guidance.calls:
            given.setdefault(call.tool.name, set()).update(call.arguments)
        if guidance.needs_the_library:
            given["search_library"] = set()
        for tool in (
            [] if guidance.best else nearest_tools(message, self._tools.values(), _FOR_THE_MESSAGE)
        ):
            if len(given) < _FOR_THE_MESSAGE:
                given.setdefault(tool.name, set())
        # A model that has notes is asked to write them unprompted.
        given |= {name: set() for name in ("add_note", "search_notes") if name not in given}
        # A small model fills every argument that it is shown, with invented values if need be.
        read = {call.tool.name for call in guidance.best}
        self._for_the_message = {
            name: _shortened(self._tools[name], wanted, 0 if name in read else _SHORT_FIELDS)
            for name, wanted in given.items()
            if name in self._tools
        }

    async def common(self, most_bytes: int | None) -> list[Wire] | None:
        """Return the short list, the finder and what it has loaded, or None if there is no room."""
        progress, shown = Progress(), {}
        for tool in self._tools.values():
            # Schemas are built on first use, which takes a while.
            if not tool.listed_under and tool.schema:
                await progress.advance(0)
        for tool in (*short_list(self._tools), self.finder):
            shown[tool.name] = self._adapter.tool(tool)
        if most_bytes and len(as_sent([*shown.values()])) > most_bytes:
            return None
        loaded = [self._tools[name] for name in reversed(self._loaded) if name not in shown]
        return [*shown.values(), *map(self._adapter.tool, loaded)]

    def few(self, most_bytes: int | None) -> list[Wire]:
        """Return the finder, the chosen tools and the loaded ones, for a small context.

        What is loaded later comes last, so that a local server need not read the start again.
        """
        chosen = {name: self._adapter.tool(tool) for name, tool in self._for_the_message.items()}
        finder = self._adapter.tool(self.finder)
        for name in self._loaded:
            wire = self._adapter.tool(self._tools[name])
            size = len(as_sent([finder, *(chosen | {name: wire}).values()]))
            # The best match goes in whatever its size, or it could never be called.
            if name == self._loaded[0] or not most_bytes or size <= most_bytes:
                chosen[name] = wire
        return [finder, *chosen.values()]

    def offers(self, name: str) -> bool:
        return name in self._for_the_message


def _shortened(tool: Tool, wanted: Collection[str], least: int) -> Tool:
    """Return a tool shown with one sentence and its main arguments. It still takes the others."""
    kept = [f for f in tool.fields if f.required or f.name in wanted]
    others = [f for f in tool.fields if f not in kept and not f.section and f.control != "pairs"]
    kept += others[: max(0, least - len(kept))]
    properties = {}
    for field in kept:
        node = tool.schema["properties"][field.name]
        properties[field.name] = {
            key: node[key] for key in ("type", "enum", "items", "anyOf") if key in node
        }
        if about := "UTC time" if field.kind == "time" else field.description.partition(". ")[0]:
            properties[field.name]["description"] = about
    short = replace(tool, description=tool.description.partition(". ")[0].rstrip(".") + ".")
    # The schema is a cached property, which this one stands in for.
    vars(short)["schema"] = tool.schema | {"properties": properties}
    return short
