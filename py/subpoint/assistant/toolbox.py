"""Which tools a request offers. A small context gets those for the message, and a finder."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from pydantic import Field

from subpoint.assistant.guidance import Guidance
from subpoint.assistant.messages import Wire, as_sent
from subpoint.assistant.providers.adapter import Adapter
from subpoint.core.progress import Progress
from subpoint.core.values import Frozen
from subpoint.language.ranking import nearest_tools
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import Tool

_FOR_THE_MESSAGE = 3
_SHORT_FIELDS = 5
_LOADED_AT_ONCE = 3
# OpenAI refuses a request with more.
_MOST_TOOLS = 128
_RAREST = (
    *("set_rotator", "set_provider_names", "import_terms", "duplicate_scenario", "mark_hand_over"),
    *("keep_workflow_changes", "import_workflow", "export_workflow", "set_projection", "redo"),
    *("share_scenario", "remove_preset", "adopt_orbit", "remove_satellite", "keep_asset"),
    *("list_windows", "export_pointing", "export_ephemeris", "set_evaluation", "export_statement"),
)


class FindTools(Frozen):
    query: str = Field(description="What you want to do.")


class Toolbox:
    """What is loaded lasts for one turn."""

    def __init__(self, tools: Mapping[str, Tool], adapter: Adapter) -> None:
        self._tools, self._adapter = tools, adapter
        self._loaded: list[str] = []
        self._for_the_message: dict[str, Tool] = {}
        description = "Load other tools, if none of these fits."
        self.finder = Tool("find_tools", "Assistant", description, FindTools, self._run)

    async def _run(self, _: Context, args: FindTools) -> Outcome:
        return self.find(args)

    def find(self, args: FindTools) -> Outcome:
        found = nearest_tools(args.query, self._tools.values(), _LOADED_AT_ONCE + 3)
        self.load(*(tool.name for tool in found[:_LOADED_AT_ONCE]))
        if not found:
            return Outcome(
                "No tool matches. Search for one by name.", {"names": " ".join(self._tools)}
            )
        lines = [f"{tool.name}: {tool.description}" for tool in found]
        return Outcome("The best matches are loaded.", {"tools": lines}, lines)

    def load(self, *names: str) -> None:
        self._loaded = list(dict.fromkeys([*(n for n in names if n in self._tools), *self._loaded]))

    def choose_for(self, message: str, guidance: Guidance) -> None:
        """The tools of the best reading or, without one, those nearest to the message's words."""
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

    async def all_that_fit(self, most_bytes: int | None) -> list[Wire] | None:
        """Return every tool, or None if there is no room. The rarest give way to the finder."""
        wires, progress, tools = [], Progress(), [*self._tools.values()]
        if (excess := len(tools) - _MOST_TOOLS) > 0:
            rare = [name for name in _RAREST if name in self._tools and name not in self._loaded]
            tools = [*(tool for tool in tools if tool.name not in rare[: excess + 1]), self.finder]
        for tool in tools:
            wires.append(self._adapter.tool(tool))
            # Schemas are built on first use, which takes a while.
            await progress.advance(0)
        fits = len(wires) <= _MOST_TOOLS and (not most_bytes or len(as_sent(wires)) <= most_bytes)
        return wires if fits else None

    def few(self, most_bytes: int | None) -> list[Wire]:
        """What is loaded later comes last, so that a local server need not read the start again."""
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
    """With its first sentence, and its main arguments alone. It still takes all the others."""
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
