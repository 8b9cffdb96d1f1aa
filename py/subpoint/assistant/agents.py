"""The door for the user's own agent: the list of tools and the answers, in MCP's forms.

`subpoint mcp` and the page's WebMCP both serve these.
"""

import base64
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from pydantic import Field

from subpoint.assistant.messages import compact
from subpoint.assistant.short_list import FINDER, FindTools, found_by, short_list
from subpoint.assistant.trimming import fitted
from subpoint.core.errors import MissingInputError, SubpointError
from subpoint.core.limits import RESULT_SUMMARY_BYTES
from subpoint.core.values import Frozen, validated
from subpoint.documents.vega import titled
from subpoint.tools.caller import Caller
from subpoint.tools.outcome import Outcome
from subpoint.tools.schema import for_models, plain_schema
from subpoint.tools.tool import Tool
from subpoint.tools.workbench import Workbench

AGENT = Caller(model="an agent", is_agent=True)
"""The caller that stands for the user's own agent, with a model's rights but no notes."""

Json = dict[str, Any]
Run = Callable[[str, Json], Awaitable[Outcome]]

_CALLER = "call_tool"
_FOUND = 4
_BOUNDS = ("minimum", "maximum", "minItems", "maxItems", "maxLength", "pattern")
_CHARTS_SHOWN, _CHART_WIDTH = 2, 480


class CallTool(Frozen):
    name: str = Field(description=f"A tool that {FINDER} has described.")
    arguments: dict[str, Any] = Field({}, description="As its schema has them.")


def entry(name: str, description: str, schema: Json, effect: str) -> Json:
    """Return a tool as MCP lists it. A client takes a tool to destroy unless it is told not."""
    hints = {"readOnlyHint": effect == "reads", "destructiveHint": effect == "destroys"}
    return {"name": name, "description": description, "inputSchema": schema, "annotations": hints}


def _entry_of(tool: Tool) -> Json:
    return entry(tool.name, tool.description, _without_bounds(tool.schema), tool.effect)


def _without_bounds(node: Any) -> Any:
    """Return a schema without its bounds, which take a tenth of the list. A refusal names them."""
    if not isinstance(node, dict):
        return node
    return {
        key: _without_bounds(value)
        for key, value in node.items()
        if key not in _BOUNDS or isinstance(value, dict)
    }


def listing(workbench: Workbench) -> list[Json]:
    """Return the common tools, and the two by which an agent finds and calls the rest."""
    finds = 'Give the schemas of other tools, such as those under "See also".'
    calls = "Call a tool that is not in this list."
    return [
        *map(_entry_of, short_list(workbench.tools(AGENT))),
        entry(FINDER, finds, for_models(plain_schema(FindTools)), "reads"),
        entry(_CALLER, calls, for_models(plain_schema(CallTool)), "destroys"),
    ]


async def answer(workbench: Workbench, name: str, arguments: Json, run: Run) -> Json:
    """Return the result of an agent's call, which `run` makes. A refusal is a result too."""
    try:
        if name == FINDER:
            query = validated(FindTools, arguments).query
            found = found_by(query, workbench.tools(AGENT), _FOUND)
            return _result(compact({"tools": [*map(_entry_of, found)], "call_with": _CALLER}))
        if name == _CALLER:
            inner = validated(CallTool, arguments)
            name, arguments = inner.name, inner.arguments
        outcome = await run(name, arguments)
    except SubpointError as error:
        refusal: Json = {"error": str(error)}
        if isinstance(error, MissingInputError):
            refusal["advice"] = "Ask the user for this input. Never make it up."
            refusal["offers"] = [offer.as_json() for offer in error.offers]
        return _result(fitted(refusal, RESULT_SUMMARY_BYTES)) | {"isError": True}
    said = outcome.for_model()
    return _result(fitted(said, RESULT_SUMMARY_BYTES), *await _pictures(workbench, outcome))


def _result(text: str, *pictures: bytes) -> Json:
    """Return a text and its pictures as the result of an MCP call."""
    images: list[Mapping[str, str]] = [
        {"type": "image", "mimeType": "image/png", "data": base64.b64encode(picture).decode()}
        for picture in pictures
    ]
    return {"content": [{"type": "text", "text": text}, *images]}


async def _pictures(workbench: Workbench, outcome: Outcome) -> list[bytes]:
    """Return the picture that a call exported, or else its result's first charts."""
    file = outcome.download
    if file and file.extension == "png" and isinstance(file.content, bytes):
        return [file.content]
    charts = outcome.result.charts[:_CHARTS_SHOWN] if outcome.result else []
    return [await workbench.host.chart_to_png(titled(chart, _CHART_WIDTH, 80)) for chart in charts]
