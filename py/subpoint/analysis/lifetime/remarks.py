"""What a lifetime's card says of the Sun, the disposal rules and the model's reach."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from subpoint.analysis.lifetime.manoeuvres import RULES_YEARS
from subpoint.analysis.lifetime.subjects import LifetimeParameters
from subpoint.core.constants import DAY_S, YEAR_DAYS
from subpoint.core.times import iso
from subpoint.core.wording import listed
from subpoint.motion.atmosphere import HIGH_F107, LOW_F107
from subpoint.motion.decay import HIGHEST_PERIGEE_KM, DragOrbits
from subpoint.motion.solar import forecast_until_s, observed_until_s
from subpoint.results.findings import Insight
from subpoint.scene.bodies import USUAL_CD, Body

_SWAYED_APOGEE_KM = 5000
_SUNLIT_M2_KG = 1.0


class LifetimeRange(NamedTuple):
    """A lifetime in days, with the expected or given Sun, a weaker one and a stronger one."""

    expected: float
    weak: float
    strong: float


def span_text(days: float) -> str:
    """Write a lifetime to two digits, which is more than the Sun's variability allows."""
    if days < 1:
        return "under a day"
    amount, unit = (days, "day") if days < YEAR_DAYS else (days / YEAR_DAYS, "year")
    rounded = float(f"{amount:.2g}")
    return f"{rounded:,.10g} {unit}{'' if rounded == 1 else 's'}"


def orbit_text(orbit: DragOrbits) -> str:
    heights = dict.fromkeys(f"{height_km[0]:,.0f}" for height_km in orbit[:2])
    return f"{' × '.join(heights)} km, {round(float(orbit.inclination_deg[0]), 1):g}°"


def _rules_text(days: LifetimeRange, given: LifetimeParameters) -> str:
    """Say whether the 5-year and 25-year disposal rules are met, and if that depends on the Sun."""

    def verdict(years: int) -> str:
        is_met = [day <= (given.mission_years + years) * YEAR_DAYS for day in days]
        if len(set(is_met)) == 1:
            return f"{'met' if is_met[0] else 'missed'} in all these cases"
        if is_met[0]:
            return f"met, but not with {'a quiet Sun' if given.f107 else 'weak cycles'}"
        return "missed, unless the Sun is more active"

    five, twenty_five = map(verdict, RULES_YEARS)
    lead = f"After a {given.mission_years:g}-year mission, the" if given.mission_years else "The"
    if five == twenty_five:
        return f"{lead} 5-year and 25-year rules are {five}."
    return f"{lead} 5-year rule is {five}. The 25-year rule is {twenty_five}."


def is_swayed(orbit: DragOrbits) -> bool:
    """Return whether the Sun and Moon, which the model leaves out, move the perigee much."""
    return bool(orbit.apogee_km[0] > _SWAYED_APOGEE_KM)


def finding_text(
    who: str, orbit: DragOrbits, days: LifetimeRange, given: LifetimeParameters, start_s: float
) -> str:
    """State the lifetime, its range with solar activity, and the verdict of the disposal rules."""
    if math.isinf(days.expected):
        return (
            f"{who} stays above {HIGHEST_PERIGEE_KM:,.0f} km, where drag does not bring it down. "
            "The 5-year and 25-year rules are for lower orbits."
        )
    expected, weak, strong = map(span_text, days)
    text = f"{who} lasts {'about ' if days.expected >= 1 else ''}{expected}"
    if given.f107:
        text += (
            f" at a constant solar flux of {given.f107:g}: {strong} with a very active Sun, and "
            f"{weak} with a quiet one."
        )
    elif weak == strong:
        text += f" from {iso(start_s)[:10]}, through the solar cycle."
    else:
        text += (
            f" from {iso(start_s)[:10]}, through the solar cycle: {strong} if the coming cycles "
            f"are strong, and {weak} if they are weak."
        )
    if is_swayed(orbit):
        return (
            f"{text} That is by drag alone. The Sun and Moon may change it many times over, so the "
            "disposal rules are not judged."
        )
    if days.expected < given.mission_years * YEAR_DAYS:
        text += " Without thrust, it comes down before its mission ends."
    return f"{text} {_rules_text(days, given)}"


def sun_insight(days: LifetimeRange, given: LifetimeParameters) -> Insight:
    """Explain which solar activity the lifetime and its range assume."""
    if given.f107:
        text = (
            f"A quiet Sun (flux {LOW_F107:g}) gives {days.weak / (days.strong or 1):,.1f} times "
            f"the lifetime of a very active one ({HIGH_F107:g}). Each case holds its flux "
            "constant, though the real flux swings between them over about 11 years. Leave the "
            "flux out to follow that cycle from the start."
        )
    else:
        observed, forecast = (
            iso(time_s - 15 * DAY_S)[:7] for time_s in (observed_until_s(), forecast_until_s())
        )
        text = (
            f"The flux and Ap are as observed to {observed}, and the flux as forecast to "
            f"{forecast}, from CelesTrak and GFZ Potsdam. The mean of the last five whole cycles "
            "follows. The range takes the weakest and the strongest of those for every coming "
            "cycle."
        )
    return Insight(title="The Sun decides", text=text, tone="caution")


def basis_insight(given: LifetimeParameters, body: Body) -> Insight:
    """List the spacecraft's properties that were used, and say from when the rules count."""
    values = [
        (body.mass_kg, "a mass of {:,g} kg"),
        (body.area_m2, "an area of {:,g} m²"),
        (body.area_per_mass_m2_kg, "the drag that was stored with its state vector"),
        (body.cd, "a drag coefficient of {:g}"),
        (not body.cd and USUAL_CD, "the usual drag coefficient of {:g}"),
        (given.isp_s, "a specific impulse of {:,g} s"),
    ]
    text = (
        f"It takes {listed([words.format(value) for value, words in values if value])}. The "
        "lifetime counts from the start, with no thrust. The rules count from the mission's end"
    )
    text += "." if given.mission_years else ", which is the start unless its length is given."
    return Insight(title="What it rests on", text=text)


def doubts(orbit: DragOrbits, days: float) -> Iterator[str]:
    """Yield a warning for each force or uncertainty that could upset this lifetime."""
    if math.isinf(days):
        if orbit.apogee_km[0] - orbit.perigee_km[0] > _SWAYED_APOGEE_KM:
            yield "The Sun and Moon, which are left out, may lower so eccentric an orbit's perigee."
        return
    if days > 100 * YEAR_DAYS:
        yield "A lifetime of over a century is only an order of magnitude."
    if orbit.drag_m2_kg[0] > _SUNLIT_M2_KG:
        yield "Sunlight's pressure is left out, and may outweigh drag on so light an object."
