"""What an impulse by a message's first object does to the encounter."""

from typing import NamedTuple

from subpoint.analysis.conjunction.odds import Odds, probability_text
from subpoint.analysis.conjunction.parameters import ConjunctionParameters
from subpoint.core.constants import DAY_S, WGS84_RADIUS_KM, Floats
from subpoint.core.errors import InputError, LimitError
from subpoint.core.progress import Progress
from subpoint.core.times import readable
from subpoint.core.wording import figure, shortened
from subpoint.formats.orbits.cdm import ConjunctionMessage
from subpoint.geometry.avoidance import at_closest, displaced
from subpoint.motion.decay import REENTRY_KM
from subpoint.motion.osculating import FARTHEST_KM, conic_of
from subpoint.results.findings import Figure, Insight

_MOST_LEAD_DAYS = 10


class TrialBurn(NamedTuple):
    time_s: float
    rtn_m_s: Floats
    tca_s: float
    odds: Odds
    offset_m: Floats
    """The offset runs from the first object to the second, in the message's frame."""

    @property
    def figures(self) -> list[Figure]:
        """The miss distance and the probability of collision after the burn."""
        label = "Probability after the burn" if self.odds.is_valid else "After the burn, not valid"
        return [
            Figure.of("burn_miss_distance_m", "Miss after the burn", self.odds.miss_m, "m", 1),
            Figure.scientific("burn_collision_probability", label, self.odds.probability),
        ]

    def insight(self, message: ConjunctionMessage, before: Odds) -> Insight:
        """Compare the encounter before and after, and warn that the new orbit is unscreened."""
        parts = zip(self.rtn_m_s, ("radial", "along-track", "cross-track"), strict=True)
        impulse = ", ".join(f"{size:+g} m/s {axis}" for size, axis in parts if size)
        text = (
            f"If {shortened(message.objects[0].name)} burns {impulse} at {readable(self.time_s)}, "
            f"the miss goes from {figure(before.miss_m)} to {figure(self.odds.miss_m)} m, and the "
            f"2D probability from {probability_text(before.probability)} to "
            f"{probability_text(self.odds.probability)}. "
        )
        if not self.odds.is_valid:
            text += f"The new value is not valid: {self.odds.cause}. "
        text += (
            "The burn is taken as exact, and the new orbit is not screened against other objects "
            "or for later meetings with this one. Have it screened before you fly it."
        )
        return Insight(title="Trial burn", text=text, tone="caution")


async def try_burn(
    message: ConjunctionMessage, given: ConjunctionParameters, radius_m: float, progress: Progress
) -> TrialBurn | None:
    """Return the encounter after the trial burn, or None if the call gives no burn."""
    rtn_m_s = given.burn_rtn_m_s
    if given.burn_time is None and not rtn_m_s.any():
        return None
    if given.burn_time is None or not rtn_m_s.any():
        raise InputError(
            "A trial burn needs burn_time, and one of burn_along_track_m_s, burn_radial_m_s and "
            "burn_cross_track_m_s that is not zero."
        )
    time_s, closest = given.burn_time.timestamp(), readable(message.tca_s)
    lead_s = message.tca_s - time_s
    if lead_s <= 0:
        raise InputError(f"burn_time must be before the closest approach, at {closest}.")
    if lead_s > _MOST_LEAD_DAYS * DAY_S:
        raise LimitError(f"burn_time must be within {_MOST_LEAD_DAYS} days before {closest}.")
    first, second = message.pair
    state = await displaced(first.state, lead_s, rtn_m_s / 1000, progress)
    _refuse_no_orbit(state)
    shift_s, pair = at_closest((first._replace(state=state), second))
    offset_m = (pair[1].state - pair[0].state)[:3] * 1000
    return TrialBurn(time_s, rtn_m_s, message.tca_s + shift_s, Odds.of(pair, radius_m), offset_m)


def _refuse_no_orbit(state: Floats) -> None:
    """Refuse a state from which the satellite would re-enter or escape."""
    conic = conic_of(state[:3], state[3:])
    if conic.perigee_km < WGS84_RADIUS_KM + REENTRY_KM or conic.apogee_km > FARTHEST_KM / 2:
        raise InputError(
            "After that burn the satellite would re-enter or escape. Try a smaller one."
        )
