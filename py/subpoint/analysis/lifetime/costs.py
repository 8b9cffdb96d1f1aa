"""The table and the figures of a lifetime's delta-v and propellant."""

from typing import NamedTuple

import numpy as np
from pydantic import JsonValue

from subpoint.analysis.lifetime import manoeuvres
from subpoint.analysis.lifetime.subjects import LifetimeParameters
from subpoint.core.constants import DAY_S, YEAR_DAYS
from subpoint.core.wording import figure
from subpoint.motion.decay import DecayHistory, DragOrbits
from subpoint.motion.space_weather import Sun
from subpoint.results.findings import Figure, Insight, known_figures
from subpoint.results.table import Table, numbers, texts


class Costs(NamedTuple):
    table: Table
    figures: list[Figure]
    insight: Insight
    unknown: dict[str, JsonValue]
    """The summary's entries for figures that lack an input, which get no tile."""


def costs_of(
    orbit: DragOrbits,
    suns: tuple[Sun, Sun, Sun],
    descent: DecayHistory | None,
    mass_kg: float | None,
    given: LifetimeParameters,
) -> Costs:
    """Return what it takes to hold the orbit, and to come down at the mission's end.

    `suns` are the expected, a weaker and a stronger one. Propellant needs a mass and `isp_s`.
    """

    def burnt_kg(delta_v_m_s: float) -> float | None:
        if not (mass_kg and given.isp_s):
            return None
        return manoeuvres.propellant_kg(delta_v_m_s, mass_kg, given.isp_s)

    mission_s = given.mission_years * YEAR_DAYS * DAY_S
    hold_m_s, low_m_s, high_m_s = (
        manoeuvres.holding_m_s_per_year(orbit, sun, given.mission_years or 1) for sun in suns
    )
    last = _orbit_after(orbit, descent, mission_s)
    direct = manoeuvres.lowering(last, manoeuvres.DIRECT_PERIGEE_KM)
    for_rules = manoeuvres.lowerings_for_rules(last, suns[0].after(mission_s))
    rows = {
        "Hold the orbit for a year": (float(orbit.perigee_km[0]), hold_m_s),
        **{f"Come down within {years} years": lowering for years, lowering in for_rules.items()},
        "Come down at once": direct,
    }
    perigees_km, deltas_m_s = zip(*rows.values(), strict=True)
    columns = [
        texts("aim", "Aim", [*rows]),
        numbers("perigee_km", "Perigee after", perigees_km, "km", 0),
        numbers("delta_v_m_s", "Delta-v", deltas_m_s, "m/s", 2),
        numbers(
            "propellant_kg", "Propellant", np.array([*map(burnt_kg, deltas_m_s)], float), "kg", 4
        ),
    ]
    five, down_m_s = for_rules.get(5), direct.delta_v_m_s
    propellant, unknown = known_figures(
        ("hold_propellant_kg_per_year", "Propellant a year", burnt_kg(hold_m_s), "kg", 3),
        ("deorbit_propellant_kg", "Propellant for that", burnt_kg(down_m_s), "kg", 3),
    )
    figures = [
        Figure.of("hold_delta_v_m_s_per_year", "To hold, a year", hold_m_s, "m/s", 2),
        *propellant[:1],
        Figure.of("deorbit_delta_v_m_s", "To come down at once", down_m_s, "m/s", 1),
        *propellant[1:],
        Figure.of("five_year_delta_v_m_s", "To be down in 5 years", five and five[1], "m/s", 1),
    ]
    text = (
        f"Holding counts drag alone. Over the {'mission' if mission_s else 'first year'} it takes "
        f"{figure(low_m_s, 2)} to {figure(high_m_s, 2)} m/s a year, as the Sun's activity goes "
        f"from low to high. Coming down at once lowers the perigee to {direct.perigee_km:.0f} km."
    )
    if five and round(five.delta_v_m_s, 1):
        text += f" For the 5-year rule, {five.perigee_km:,.0f} km will do."
    text += " Each is one impulse at apogee when the mission ends, with no margin."
    if burnt_kg(0) is None:
        text += " For the propellant, give the mass and the thruster's specific impulse."
    costs = Table("manoeuvres", "Delta-v and propellant", columns)
    return Costs(costs, figures, Insight(title="Delta-v", text=text), unknown)


def _orbit_after(orbit: DragOrbits, descent: DecayHistory | None, elapsed_s: float) -> DragOrbits:
    """Return the orbit as drag has left it after this time."""
    if descent is None or not elapsed_s:
        return orbit
    times_s, *heights_km = (values[:, 0] for values in descent)
    low_km, high_km = (np.interp([elapsed_s], times_s, height_km) for height_km in heights_km)
    return orbit._replace(perigee_km=low_km, apogee_km=high_km)
