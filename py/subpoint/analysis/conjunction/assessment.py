"""`assess_conjunction`: the probability of collision that an event's messages give."""

import math
from collections.abc import Sequence

from pydantic import JsonValue

from subpoint.analysis.conjunction import remarks
from subpoint.analysis.conjunction.charts import plane_chart, trend_charts
from subpoint.analysis.conjunction.contacts import effect_on_contacts
from subpoint.analysis.conjunction.odds import Odds, probability_text
from subpoint.analysis.conjunction.parameters import ConjunctionParameters, from_the_burn
from subpoint.analysis.conjunction.trial_burn import try_burn
from subpoint.analysis.corrections import DRAGLESS_STATES
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.study import Study
from subpoint.core.errors import InputError, MissingInputError, Offer
from subpoint.core.times import iso
from subpoint.core.wording import counted, figure
from subpoint.formats.orbits.cdm import ConjunctionMessage, by_event, read_cdms
from subpoint.motion.equinoctial import rtn_rows
from subpoint.results import table
from subpoint.results.findings import Figure, Findings

_MISS_AXES = {"radial": "Radial", "in_track": "In-track", "cross_track": "Cross-track"}


async def _assess(study: Study, given: ConjunctionParameters, runtime: Runtime) -> Findings:
    """Compute the probability of collision from one event's messages, with any trial burn."""
    messages = _one_event(given.text)
    message, radius_m = messages[-1], _radius_m(messages, given)
    found = []
    for conjunction_message in messages:
        found.append(Odds.of(conjunction_message.pair, radius_m))
        await runtime.progress.advance(0.2 * len(found) / len(messages))
    odds, listing = found[-1], _message_table(messages, found)

    headline = remarks.finding_text(message, odds, radius_m)
    label = "Probability of collision" if odds.is_valid else "2D value, not valid"
    figures = [
        Figure.scientific("collision_probability", label, odds.probability),
        Figure.of("miss_distance_m", "Miss distance", odds.miss_m, "m", 1),
        Figure.of("relative_speed_m_s", "Relative speed", odds.speed_m_s, "m/s", 1),
        Figure.of("hard_body_radius_m", "Hard-body radius", radius_m, "m", 2),
    ]
    insights = [remarks.reading(odds, radius_m)]
    if found[1:]:
        insights.append(remarks.trend(messages, found))
    details: dict[str, JsonValue] = {
        "method_valid": odds.is_valid,
        "method_violation": odds.violation,
        "tca": listing.column("tca").cell(len(messages) - 1),
        "messages": len(messages),
        "stated_probability": message.stated_probability,
        "subject": message.event_text + (f", {len(messages)} messages" if found[1:] else ""),
    }
    tables, burnt_m = [listing], None
    warnings = [*remarks.doubts(message, odds, radius_m)]
    if burn := await try_burn(message, given, radius_m, runtime.progress.part(0.2, 0.5)):
        headline += f" After the trial burn, they would pass {figure(burn.odds.miss_m)} m apart."
        lent = runtime.part(0.5, 1)
        effect = await effect_on_contacts(study, message.objects[0], burn, lent)
        figures += [*burn.figures, *effect.figures]
        insights += [burn.insight(message, odds), *effect.insights]
        tables += effect.tables
        warnings += effect.warnings
        details |= effect.details
        details |= {"burn_method_valid": burn.odds.is_valid, "burn_tca": iso(burn.tca_s)}
        details["subject"] = f"{details['subject']}, with a trial burn"
        burnt_m = odds.plane.miss_m - odds.plane.axes @ burn.offset_m
    trends = trend_charts(listing) if found[1:] else ()
    return Findings(
        headline=headline,
        figures=figures,
        tables=tables,
        charts=[plane_chart(odds.plane, radius_m, burnt_m), *trends],
        insights=[*insights, remarks.basis(message, odds, given.hard_body_radius_m is not None)],
        warnings=warnings,
        details=details,
    )


def _one_event(text: str | None) -> list[ConjunctionMessage]:
    """Read conjunction messages, and refuse them unless all are of one event."""
    if not (text and text.strip()):
        raise InputError("text is required: the content of a conjunction data message (CDM).")
    events = by_event(read_cdms(text))
    if events[1:]:
        named = "; ".join(event[-1].event_text for event in events[:3])
        raise InputError(
            f"These messages are of {counted(len(events), 'different event')}"
            f"{', such as' if events[3:] else ':'} {named}. Give one event's at a time."
        )
    return events[0]


def _radius_m(messages: Sequence[ConjunctionMessage], given: ConjunctionParameters) -> float:
    """Return one hard-body radius for all messages, so that their trend is the orbits' alone."""
    radii_m = [given.hard_body_radius_m, *(message.radius_m for message in reversed(messages))]
    if radius_m := next(filter(None, radii_m), None):
        return radius_m
    enter = Offer("Enter a radius", "assess_conjunction", {}, True, "hard_body_radius_m")
    offers, hint = [enter], ""
    if own_m := next(
        filter(None, (message.exclusion_radii_m for message in reversed(messages))), None
    ):
        total_m = round(sum(own_m), 6)
        label = f"Use {total_m:g} m, the sum of its exclusion volume radii"
        offers.insert(0, Offer(label, "assess_conjunction", {"hard_body_radius_m": total_m}))
        hint = f" Its exclusion volume radii are {own_m[0]:g} and {own_m[1]:g} m."
    raise MissingInputError(
        f"hard_body_radius_m: the message gives none for {messages[-1].event_text}, and the "
        "probability grows with its square. Give the sum of the radii of spheres that enclose the "
        f"two objects.{hint}",
        offers,
    )


def _message_table(messages: Sequence[ConjunctionMessage], found: Sequence[Odds]) -> table.Table:
    """Tabulate each message's probability of collision, miss vector and encounter-plane errors."""
    states = [(message.pair[0].state, message.pair[1].state) for message in messages]
    misses_m = [rtn_rows(own) @ (other - own)[:3] * 1000 for own, other in states]
    exponents = [math.log10(odds.probability) if odds.probability else math.nan for odds in found]
    columns = [
        table.times("created", "Created", [message.created_s for message in messages]),
        table.texts("probability", "Probability", [probability_text(o.probability) for o in found]),
        table.flags("method_valid", "2D method holds", [odds.is_valid for odds in found]),
        table.numbers("miss_distance_m", "Miss", [odds.miss_m for odds in found], "m", 1),
        table.times("tca", "Closest at", [message.tca_s for message in messages], 3),
        *(
            table.numbers(f"{name}_m", title, [vector_m[axis] for vector_m in misses_m], "m", 1)
            for axis, (name, title) in enumerate(_MISS_AXES.items())
        ),
        *(
            table.numbers(
                f"sigma_{n}_m", f"Error, {n}", [o.plane.sigma_m[i] for o in found], "m", 1
            )
            for i, n in enumerate(("major", "minor"))
        ),
        table.numbers("log10_probability", "Probability, as a power of ten", exponents, "", 3),
        table.texts("message_id", "Message", [message.id for message in messages]),
    ]
    return table.Table("messages", "Messages", columns)


ASSESS_CONJUNCTION = Analysis(
    name="assess_conjunction",
    listed_under="close_approaches",
    title="Conjunction",
    description=(
        "Give the probability of collision from a conjunction data message (CDM), whether the 2D "
        "method holds, and the trend over an event's messages. A trial burn gives the "
        "new miss, and its effect on contacts."
    ),
    caption="Assess a conjunction message",
    synonyms=(
        "CDM, conjunction message, conjunction data, collision probability, assess conjunction, "
        "Pc, encounter plane, b-plane, hard body, avoidance, trial burn"
    ),
    examples=("What is the collision probability in this CDM?",),
    pins={},
    window_covers="nothing",
    parameters=ConjunctionParameters,
    run=_assess,
    defaults=from_the_burn,
    corrections=(
        "The 2D method is no longer called valid for objects that stay near each other, or whose "
        "relative velocity is itself uncertain.",
        DRAGLESS_STATES,
    ),
)
