"""Plain words as tool calls, and help from the manual, both with no model."""

from subpoint.core.arguments import argument
from subpoint.core.errors import Offer
from subpoint.core.values import Frozen
from subpoint.core.wording import shortened
from subpoint.language.answers_from_manual import answer, asks_for_the_tour
from subpoint.language.proposals import interpreted
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

_LONGEST_QUESTION = 400


class Interpret(Frozen):
    text: str = argument(..., "Request", description="In plain words.")


@tool("Scene", "Read plain words", verb="Read", effect="reads", reach="operator")
async def interpret(context: Context, args: Interpret) -> Outcome:
    """Read a request in plain words as calls of other tools, best first. It runs none of them.

    Synonyms: interpret
    Examples: Interpret a request
    """
    found = await interpreted(context, args.text)
    proposals = found.proposals
    return Outcome(
        found.message,
        {
            "proposals": [proposal.as_data() for proposal in proposals if not proposal.problems],
            "incomplete": [proposal.as_data() for proposal in proposals if proposal.problems],
            "nearest": [near.name for near in found.nearest],
        },
        proposals[0].readings if proposals else [],
    )


class Help(Frozen):
    text: str = argument("", "Question", description="Leave it out for a short tour.")


@tool("Help", "Help", verb="Ask", effect="reads", reach="direct")
async def help(context: Context, args: Help) -> Outcome:
    """Answer "how do I…" or "what does … mean?" from Subpoint's manual and glossary.

    Synonyms: help, manual, documentation, glossary
    Examples: How do I import element sets?
    """
    text = " ".join(args.text[:_LONGEST_QUESTION].split())
    if asks_for_the_tour(text):
        return _tour(context)
    found = answer(text, context.workbench.tools(context.caller).values())
    if not found:
        return Outcome(f"The manual has nothing on “{shortened(text)}”.", {"url": "#/manual"})
    passages = [{"source": part.source, "text": part.text} for part in found.passages]
    form, others = found.tool, [part for part in found.passages if part.text not in found.text]
    return Outcome(
        found.text,
        {
            "passages": passages,
            "tool": form.name if form else None,
            "url": found.passages[0].route if found.passages else "#/manual",
        },
        [f"{part.text} ({part.source})" for part in others[:1]],
        offers=[Offer(f"{form.caption}…", form.name, opens_form=True)] if form else [],
    )


def _tour(context: Context) -> Outcome:
    """Return the short tour of what can be asked, with examples from this scene."""
    site = next(iter(context.scene.gateway_labels.values()), "a gateway")
    lines = [
        f"Ask a question: “when is the next pass over {site}?”, “plan tomorrow”, “coverage”.",
        "Follow it up: “now for 3 days”, “which is the longest?”, “export that”.",
        f"Try a what-if: “{site} is down tonight: what do we lose?”. A change waits for Enter.",
        f"Look something up: “what's the mask at {site}?”, “how do I import TLEs?”.",
    ]
    return Outcome(
        "Subpoint finds passes, plans contacts, and works out coverage, links and what an outage "
        "costs, for the scene in front of you. Type in plain words, or / for every command.",
        {"tour": lines, "url": "#/manual"},
        lines,
    )
