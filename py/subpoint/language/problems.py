"""Says why a reading cannot be run as it is."""

from collections.abc import Sequence
from dataclasses import replace

from subpoint.core.errors import InputError
from subpoint.core.wording import listed, shortened
from subpoint.language.calls import ProposedCall
from subpoint.language.filling import Filling
from subpoint.language.mentions import Mention
from subpoint.language.words import Word
from subpoint.tools.context import Context
from subpoint.tools.tool import Tool


def problems_of(filling: Filling, unused: Sequence[Word]) -> list[str]:
    """Return a sentence for each value without a place, for unused words, and for gaps."""
    problems = [*dict.fromkeys(_why_unread(mention, filling.tool) for mention in filling.unread)]
    if unused:
        typed = listed([f"“{filling.clause.typed(word)}”" for word in unused])
        problems.append(f"I can't use {typed} in “{filling.tool.caption}”, and that may matter.")
    if filling.missing:
        problems.append(f"Still needed: {listed([f.label.lower() for f in filling.missing])}.")
    return problems


def _why_unread(mention: Mention, tool: Tool) -> str:
    """Return the sentence that tells the operator why a tool could not take a mention."""
    typed = shortened(mention.typed)
    if mention.kind in ("zone", "day", "time") and mention.remark:
        return mention.remark
    if mention.kind == "code":
        return f"I can't read “{typed}” as a quantity. Give the mass, size or other value it means."
    if mention.excluded_by and not (mention.kind == "unknown" and not mention.place):
        return f"“{tool.caption}” cannot leave “{typed}” out. Name those to include."
    if mention.kind == "unknown":
        return _why_unknown(mention, {field.names or "" for field in tool.fields})
    if mention.kind == "name" and any(field.names == "what_if" for field in tool.fields):
        return f"No what-if concerns “{typed}”, so there is nothing to remove."
    if mention.kind == "name" and "constellation" in mention.value and tool.edits:
        return f"“{typed}” is a whole constellation, which “{tool.caption}” does not take."
    if mention.is_change:
        return f"I can't tell what to change by “{typed}”, or from what. Give the new value."
    return f"“{tool.caption}” takes nothing like “{typed}”."


def _why_unknown(mention: Mention, kinds: set[str]) -> str:
    """Return the sentence for a name that was not found, given the kinds that the tool takes."""
    typed, place = shortened(mention.typed), mention.place
    if mention.remark:
        return f"{mention.remark}. Give a whole name, a number or a constellation."
    if place and "place" in kinds and not place.city:
        return f"“{typed}” is a country, not a point. Name one of its cities."
    if not place and "region" in kinds:
        return (
            f"“{typed}” is not in the scene, nor a known city or country. "
            "Name its countries, or give its outline or its coordinates."
        )
    lacking = f"Nothing in the scene or the library is called “{typed}”"
    if not place and kinds & {"place", "city"}:
        return f"{lacking}, nor any known city. Give its latitude and longitude."
    return f"{lacking}."


async def refusals(context: Context, calls: Sequence[ProposedCall]) -> list[str]:
    """Return what the tools would say against these calls.

    An edit returns a new scene and changes nothing itself, so an edit of an asset can be tried.
    """
    for call in calls:
        tool = call.tool
        required = [field for field in tool.fields if field.required]
        subjects = {field.name for field in required if field.names in ("gateway", "satellite")}
        try:
            args = tool.parse(call.arguments, clock=context.clock)
            has_city = any(field.names == "city" for field in tool.fields)
            if tool.edits and (subjects or has_city) and call is calls[0]:
                await tool.run(replace(context, given=call.arguments), args)
        except InputError as error:
            return [str(error)]
        others = [field for field in tool.fields if field.name not in subjects]
        is_a_setting = subjects and others and all(field.kind != "time" for field in others)
        if is_a_setting and set(call.arguments) <= subjects:
            return ["Still needed: what to change."]
    return []
