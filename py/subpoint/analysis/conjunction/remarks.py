"""What a conjunction's card says. Nothing here clears an encounter."""

from collections.abc import Iterator, Sequence
from typing import Literal

from subpoint.analysis.conjunction.odds import Odds, probability_text
from subpoint.core.times import readable
from subpoint.core.wording import counted, figure, shortened
from subpoint.formats.orbits.cdm import ConjunctionMessage
from subpoint.results.findings import Insight

_USUAL_THRESHOLD = 1e-4
_AGREEING = 0.05


def finding_text(message: ConjunctionMessage, odds: Odds, radius_m: float) -> str:
    """State the miss and the probability, leading with a warning if the 2D method is not valid."""
    passing = f"{message.names} pass {figure(odds.miss_m)} m apart at {readable(message.tca_s)}"
    value = f"{probability_text(odds.probability)}, for a hard-body radius of {radius_m:g} m"
    if odds.is_valid:
        return f"{passing}. The probability of collision is {value}."
    return (
        f"The 2D method is not valid here: {odds.cause}. The true probability may be far higher "
        f"or lower than its {value}. {passing}."
    )


def reading(odds: Odds, radius_m: float) -> Insight:
    """Say how to read a probability of collision, or that it should not be relied on."""
    if not odds.is_valid:
        text = "Do not decide on this number. Ask for a 3D or a Monte Carlo assessment."
        return Insight(title="Another method is needed", text=text, tone="caution")
    is_high = odds.probability >= _USUAL_THRESHOLD
    halved, doubled = (odds.plane.probability(radius_m, scale) for scale in (0.5, 2))
    text = (
        f"Many operators manoeuvre above 1 in {1 / _USUAL_THRESHOLD:,.0f}, and this is "
        f"{'above that' if is_high else 'below that, which does not rule a collision out'}. It is "
        f"only as good as the covariances: errors half as large would give "
        f"{probability_text(halved, 2)}, and twice as large {probability_text(doubled, 2)}."
    )
    is_diluted = odds.plane.probability(radius_m, 0.95) > odds.probability * 1.001
    if is_diluted:
        text += " Wide errors dilute it, so better tracking may raise it."
    tone: Literal["caution", "note"] = "caution" if is_high or is_diluted else "note"
    return Insight(title="How to read it", text=text, tone=tone)


def trend(messages: Sequence[ConjunctionMessage], found: Sequence[Odds]) -> Insight:
    """Say how the probability and the miss have changed from the first message to the last."""
    first, last = found[0], found[-1]
    text = (
        f"From {readable(messages[0].created_s)} to {readable(messages[-1].created_s)}, the "
        f"probability went from {probability_text(first.probability)} to "
        f"{probability_text(last.probability)}, and the miss from {figure(first.miss_m)} to "
        f"{figure(last.miss_m)} m. The highest was "
        f"{probability_text(max(odds.probability for odds in found))}. The figures above are the "
        "newest message's, and the next one may differ again."
    )
    if invalid := sum(not odds.is_valid for odds in found):
        text += f" The 2D method does not hold for {counted(invalid, 'message')}."
    title = f"Trend over {len(found)} messages"
    is_rising = last.probability > found[-2].probability
    return Insight(title=title, text=text, tone="caution" if is_rising or invalid else "note")


def basis(message: ConjunctionMessage, odds: Odds, is_radius_given: bool) -> Insight:
    """Say whose states, covariances and radius the probability rests on."""
    sender = f" from {message.originator}" if message.originator else ""
    text = (
        f"The states and covariances are those of the message{sender} of "
        f"{readable(message.created_s)}. The radius is {'yours' if is_radius_given else 'as sent'}."
    )
    if (stated := message.stated_probability) is not None:
        text += f" The message itself states a probability of {stated:.3g}"
        is_near = abs(stated - odds.probability) <= _AGREEING * stated
        text += "." if is_near else ", perhaps for another radius or by another method."
    return Insight(title="What it rests on", text=text)


def doubts(message: ConjunctionMessage, odds: Odds, radius_m: float) -> Iterator[str]:
    """Yield a warning for each thing in a message that makes its probability doubtful."""
    stated_m = message.stated_miss_m
    if stated_m is not None and abs(stated_m - odds.miss_m) > 2 + 0.02 * stated_m:
        yield (
            f"The message states a miss of {figure(stated_m)} m, but its states are "
            f"{figure(odds.miss_m)} m apart. The states were used. Ask its sender which is right."
        )
    if message.radius_m and radius_m < message.radius_m:
        yield (
            f"The message's own hard-body radius is {message.radius_m:g} m. The smaller one that "
            "was given lowers the probability."
        )
    for body in message.objects:
        if not body.orbit.covariance_rtn.any():
            yield f"{shortened(body.name)} has a covariance of zero, so its error is left out."
        elif not body.orbit.covariance_rtn[3:].any():
            yield (
                f"{shortened(body.name)} has no velocity covariance. The check of the 2D method "
                "assumed a usual one, and is less sure."
            )
        if body.has_default_covariance:
            yield (
                f"{shortened(body.name)} has a default covariance, not one from tracking, so the "
                "probability says little."
            )
