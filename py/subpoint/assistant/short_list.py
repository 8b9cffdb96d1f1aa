"""The short list of tools that a model or an agent is shown, and the search for the others."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from pydantic import Field

from subpoint.core.values import Frozen
from subpoint.language.ranking import nearest_tools
from subpoint.tools.tool import Tool

FINDER = "find_tools"


class FindTools(Frozen):
    query: str = Field(description="Tools' names, or what you want to do.")


def short_list(tools: Mapping[str, Tool]) -> list[Tool]:
    """Return one tool of each set of related ones. Its description names the others."""
    under = defaultdict(list)
    for tool in tools.values():
        under[tool.listed_under if tool.listed_under in tools else ""].append(tool.name)
    return [_naming(tools[name], under.get(name, [])) for name in under[""]]


def _naming(tool: Tool, others: list[str]) -> Tool:
    """Return a tool whose description also names the other tools that it stands for."""
    if not others:
        return tool
    named = replace(tool, description=f"{tool.description} See also: {', '.join(others)}.")
    # The schema is a cached property, and costly to build again.
    vars(named)["schema"] = tool.schema
    return named


def found_by(query: str, tools: Mapping[str, Tool], most: int) -> list[Tool]:
    """Return the tools that a query names, and then those whose words are nearest to it."""
    words = re.findall(r"\w+", query[:2000])
    # A one-word name such as "service" is a name only by itself.
    named = [word for word in words if word in tools and ("_" in word or len(words) == 1)]
    nearest = [tool.name for tool in nearest_tools(query, tools.values(), most)]
    return [tools[name] for name in dict.fromkeys([*named, *nearest])][:most]
