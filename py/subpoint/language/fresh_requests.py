"""Reads a request that stands by itself: one tool for the whole of it, or one for each clause."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cache
from itertools import pairwise
from typing import Any

from subpoint.analysis.service.fleets import why_service_counts
from subpoint.core.times import iso
from subpoint.language import weights
from subpoint.language.accounting import told_of_it
from subpoint.language.calls import Proposal, ProposedCall
from subpoint.language.filling import Filling
from subpoint.language.problems import problems_of, refusals
from subpoint.language.ranking import Match, Ranker, can_suppose_an_outage
from subpoint.language.request import Clause
from subpoint.language.spans import Span
from subpoint.language.words import stems_of
from subpoint.tools.context import Context
from subpoint.tools.results import LATEST

_MOST_PROPOSALS, _MOST_BREAKS = 3, 7
_STILL = frozenset(stems_of("still stay remain"))
_OF_CONTACTS = frozenset(stems_of("contact plan replan schedule pass downlink data booking GB"))
_NEAR_THE_CLOCK = timedelta(hours=48)
# These find a stated fault among the words that are left when each name is blanked out.
_SUBJECT = r"\0(?:'s| is| are| goes| go| went| has| will be| stays)|(?:^|with )\0+"
_DOWN = (
    r"down(?! to\b)|off(?:line)?|out(?! of (?!service|action))|unavailable|broken|dead|closed"
    r"|an outage|at \S+ capacity|not (?:working|available|usable|up)"
)
_IS_DOWN = re.compile(
    rf"(?:{_SUBJECT})(?: now| still| also| gone)? (?:{_DOWN})\b(?![ -]nadir)"
    r"|\0 (?:isn't|aren't) (?:working|available|usable|up)\b|\0 (?:loses|lost) (?:an?|its)\b"
    r"|\b(?:we|i)(?:'ve| have)? los[et] \0|\bis down (?:to|by)\b",
    re.IGNORECASE,
)

_Reading = tuple[float, list[Match]]


async def fresh_proposals(context: Context, ranker: Ranker, request: Clause) -> list[Proposal]:
    """Return the readings, best first. None that could be run follows one that has problems."""
    readings = _readings(ranker, request)
    found: dict[str, Proposal] = {}
    for_users: list[list[str]] = []
    for score, matches in readings:
        is_far_behind = found and score < weights.RUNNER_UP_SHARE * readings[0][0]
        if len(found) >= _MOST_PROPOSALS or is_far_behind:
            break
        if any(map(_is_beyond_the_tool, matches)):
            if found:
                continue
            break
        proposal = await _proposal(context, matches)
        # A clause that only seems to be a call of its own must not hide the plain reading.
        is_unread = any(match.filling.unread or match.account.unused for match in matches)
        if matches[1:] and proposal.problems and not is_unread:
            continue
        is_first_runnable = not next(iter(found.values()), proposal).problems
        if (is_first_runnable or proposal.problems) and _names(proposal) not in for_users:
            if other := _for_users(context, proposal, request.text):
                for_users.append(_names(other))
                found.setdefault(other.sentence, other)
            found.setdefault(proposal.sentence, proposal)
    return list(found.values())[:_MOST_PROPOSALS]


def _names(proposal: Proposal) -> list[str]:
    return [call.tool.name for call in proposal.calls]


def _is_beyond_the_tool(match: Match) -> bool:
    """Return whether the clause is about something else, as "email it" and "sun outage" are."""
    account, filling = match.account, match.filling
    first = filling.clause.telling[:1]
    if first and first[0] in account.deeds:
        return True
    naming = [word for word in account.unused if word not in account.deeds]
    return filling.tool.edits and any(word in first for word in naming)


def _readings(ranker: Ranker, request: Clause) -> list[_Reading]:
    """Return the ways to split a request into clauses with a tool each, by dynamic programming."""
    edges = [request.start, *request.breaks()[:_MOST_BREAKS], request.end]

    @cache
    def best_from(first: int) -> list[_Reading]:
        """Return the readings of all that follows this edge."""
        found = []
        for last in range(first + 1, len(edges)):
            is_last = last == len(edges) - 1
            heads = _heads(ranker, request.part(edges[first], edges[last]), is_last)
            tails = [(0.0, [])] if is_last else best_from(last)[:3]
            found += [(a + b, head + tail) for a, head in heads for b, tail in tails]
        return sorted(found, key=lambda reading: -reading[0])

    found = [
        (score + weights.FURTHER_CALL - weights.NEEDLESS_EDIT * _edits_needlessly(matches), matches)
        for score, matches in best_from(0)
        if matches and not _forgets_its_outage(matches)
    ]
    return sorted(found, key=lambda reading: -reading[0])


def _edits_needlessly(matches: Sequence[Match]) -> bool:
    """Return whether a gateway is changed only to ask an analysis that could suppose as much."""
    *earlier, last = (match.filling for match in matches)
    return can_suppose_an_outage(last.tool) and any(
        edit.tool.edits and "gateway" in edit.arguments for edit in earlier
    )


def _forgets_its_outage(matches: Sequence[Match]) -> bool:
    """Return whether a bare statement is only supposed, so that a later analysis would miss it."""
    return any(
        can_suppose_an_outage(first.tool)
        and not first.clause.holds_a_question
        and second.tool.group == "Analyses"
        for first, second in pairwise(match.filling for match in matches)
    )


def _heads(ranker: Ranker, clause: Clause, is_last: bool) -> list[_Reading]:
    """Return the readings of one clause. A greeting, or an order taken back, is read as no call."""
    matches = ranker.matches(clause)
    if _IS_DOWN.search(clause.rest, clause.start, clause.end):
        # Any other analysis would take the name as its subject, and answer as if it were up.
        matches = [
            match
            for match in matches
            if (tool := match.filling.tool).group != "Analyses" or can_suppose_an_outage(tool)
        ]
    matches = matches[: 5 if is_last else 1]
    heads = [(match.score - weights.FURTHER_CALL, [match]) for match in matches]
    if clause.is_negated and is_last and clause.start and not matches:
        return []
    # "It is down" is news, and must not be passed over as chatter.
    if told_of_it(clause, ranker.what_ifs):
        return heads
    before, after = clause.rest[clause.start : clause.start + 1], clause.rest[clause.end :][:1]
    is_sentence = after in ",;:.?!" and (not clause.start or before in ",;:.?!")
    if not (clause.mentions or clause.telling) or (clause.is_negated and after in ",;."):
        heads.append((0, []))
    elif is_sentence and not (
        matches or clause.mentions or clause.is_negated or clause.is_question
    ):
        heads.append((-weights.CHATTER, []))
    return heads


async def _proposal(context: Context, matches: list[Match]) -> Proposal:
    """Turn the matches for a request's clauses into calls, with any problems."""
    # "What is the coverage if…" supposes first, and asks then.
    if not matches[0].filling.tool.edits and matches[-1].filling.tool.group == "What-ifs":
        matches = sorted(matches, key=lambda match: not match.filling.tool.edits)
    spans = [match.filling.span for match in matches if match.filling.span]
    calls: list[ProposedCall] = []
    readings, problems = [], []
    for match in matches:
        filling = match.filling
        if standing := _already_so(context, filling):
            readings.append(f"Nothing to add: {standing}.")
            if match is not matches[-1] or calls:
                continue
            problems.append(f"That is so already: {standing}.")
        arguments = filling.arguments | _start_of_the_window(context, filling, spans)
        calls.append(_after(calls, ProposedCall(filling.tool, arguments, filling.shown)))
        for name, value in filling.further_subjects:
            shown = {**filling.shown, name: value}
            calls.append(ProposedCall(filling.tool, arguments | {name: value}, shown))
        is_on_the_new = "that one" in calls[-1].shown.values()
        readings += [
            r for r in filling.remarks if not (is_on_the_new and r.startswith("the latest"))
        ]
        if match.account.passed_over:
            readings.append(
                f"not used: {', '.join(map(filling.clause.typed, match.account.passed_over))}"
            )
        problems += problems_of(filling, match.account.unused)
    return Proposal(
        calls, list(dict.fromkeys(readings)), problems or await refusals(context, calls)
    )


def _for_users(context: Context, proposal: Proposal, text: str) -> Proposal | None:
    """Ask the same about service, if the fleet serves users and contacts are not mentioned."""
    reading = why_service_counts(context.scene)
    if not reading or _OF_CONTACTS.intersection(stems_of(text)):
        return None
    calls = []
    for call in proposal.calls:
        name, more = call.tool.for_users or (call.tool.name, {})
        tool = context.workbench.tool(name)
        fits = call.arguments.keys() <= {field.name for field in tool.fields} - more.keys()
        calls.append(ProposedCall(tool, {**call.arguments, **more}, call.shown) if fits else call)
    if calls == proposal.calls:
        return None
    return Proposal(calls, [*proposal.readings, reading], proposal.problems)


def _already_so(context: Context, filling: Filling) -> str:
    """Return the what-if that a clause such as "Awarua is still out" only repeats."""
    scene, arguments = context.scene, filling.arguments
    if arguments.keys() != {"gateway"} or _STILL.isdisjoint(filling.clause.stems):
        return ""
    for change in (*scene.outages, *scene.mutations):
        label = scene.gateway_labels.get(getattr(change, "gateway", ""))
        lasts = getattr(change, "interval", (0, math.inf))[1] > context.clock.timestamp()
        if change.kind == filling.tool.name and label == arguments["gateway"] and lasts:
            return scene.describe(change)
    return ""


def _after(earlier: Sequence[ProposedCall], call: ProposedCall) -> ProposedCall:
    """Point a call at the result of an earlier one, which has no id yet but is the latest."""
    if not any(before.tool.group == "Analyses" for before in earlier):
        return call
    fields = [field for field in call.tool.fields if field.names in ("result", "plan")]
    latest = {field.name: [LATEST] if field.kind == "list" else LATEST for field in fields}
    shown = {**call.shown, **dict.fromkeys(latest, "that one")}
    return replace(call, arguments=call.arguments | latest, shown=shown)


def _start_of_the_window(
    context: Context, filling: Filling, spans: Sequence[Span]
) -> dict[str, Any]:
    """Return a start at the times that a request names, if they are past or far from the clock."""
    if filling.tool.group != "Analyses" or not spans or {"start", "hours"} & set(filling.arguments):
        return {}
    first = min(span.start or context.clock for span in spans)
    last = max(span.end or span.start or context.clock for span in spans)
    is_near = context.clock <= last and first <= context.clock + _NEAR_THE_CLOCK
    return {} if is_near else {"start": iso(first)}
