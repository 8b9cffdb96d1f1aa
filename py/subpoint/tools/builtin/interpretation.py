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
    runnable = [proposal for proposal in found if not proposal.problems]
    return Outcome(
        found[0].sentence if found else "Nothing that the console can do fits those words.",
        {
            "proposals": [proposal.as_data() for proposal in runnable],
            "incomplete": [proposal.as_data() for proposal in found if proposal.problems],
        },
        [*found[0].readings, *found[0].problems] if found else [],
    )
