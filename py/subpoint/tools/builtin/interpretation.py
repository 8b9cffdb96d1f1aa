"""Plain words as tool calls, with no model."""

from subpoint.core.arguments import argument
from subpoint.core.values import Frozen
from subpoint.language.proposals import propose
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool


class Interpret(Frozen):
    text: str = argument(..., "Request", description="In plain words.")


@tool("Scene", "Read plain words", verb="Read", reach="operator", effect="reads")
async def interpret(context: Context, args: Interpret) -> Outcome:
    """Read a request in plain words as calls of other tools, best first. It runs none of them.

    Synonyms: interpret
    Examples: Interpret a request
    """
    found = await propose(context, args.text)
    runnable = [each for each in found if not each.problems]
    return Outcome(
        found[0].sentence if found else "Nothing that the console can do fits those words.",
        {
            "proposals": [each.as_data() for each in runnable],
            "incomplete": [each.as_data() for each in found if each.problems],
        },
        [*found[0].readings, *found[0].problems] if found else [],
    )
