"""The integrator and its forces, against textbook results. These also run in Pyodide."""

import numpy as np
import pytest

from subpoint.motion import flight as integrator
from subpoint.motion import kept_flights
from subpoint.motion.atmosphere import density_kg_m3
from subpoint.motion.flight import Flight
from subpoint.motion.forces import Forces
from subpoint.motion.osculating import GM_KM3_S2, conic_of
from subpoint.motion.own import Impulse, StateVector

T0 = 1_784_894_400.0


def circular(radius_km, drag_m2_kg=0.0, burns=()):
    state = radius_km, 0, 0, 0, 0, np.sqrt(GM_KM3_S2 / radius_km)
    return StateVector(T0, tuple(map(float, state)), drag_m2_kg, 150.0, burns)


@pytest.mark.native
def test_a_transfer_orbit_s_perigee_agrees_with_runge_kutta():
    state = np.array([6900.0, 0, 0, -1.5, 9, 4.4])
    flight, step_s = Flight(StateVector(T0, tuple(state), 0.02, 150.0)), 10.0

    def rate(time_s, y):
        forces = Forces(np.array([time_s]), 0.02, 150.0)
        return np.r_[y[3:], forces.on(y[None, :3], y[None, 3:])[0]]

    for time_s in T0 + step_s * np.arange(90):
        a = rate(time_s, state)
        b = rate(time_s + step_s / 2, state + a * step_s / 2)
        c = rate(time_s + step_s / 2, state + b * step_s / 2)
        state = state + step_s / 6 * (a + 2 * b + 2 * c + rate(time_s + step_s, state + c * step_s))
    assert flight.states(np.array([T0 + 900]))[0] == pytest.approx(state, abs=2e-4)


def test_drag_moves_a_satellite_ahead_as_the_closed_form_has_it():
    times_s = np.array([T0 + 43_200])
    free, dragged = (Flight(circular(6778, each)).states(times_s)[0] for each in (0, 0.02))
    # Over the poles the ellipsoid lies lower, and J2 shrinks the mean orbit from this start.
    slowing_km_s2 = 1000 * 0.02 * density_kg_m3(400 + 10.7 - 5) * GM_KM3_S2 / 6778 / 2
    ahead_km = (dragged[:3] - free[:3]) @ free[3:] / np.linalg.norm(free[3:])
    assert ahead_km == pytest.approx(1.5 * slowing_km_s2 * 43_200**2, rel=0.1)


def test_a_hohmann_burn_reaches_its_apogee():
    change_km_s = np.sqrt(GM_KM3_S2 / 20_000) * (np.sqrt(2 * 30_000 / 50_000) - 1)
    flight = Flight(circular(20_000, burns=(Impulse(T0 + 60, "rtn", (0, change_km_s, 0)),)))
    before, after = flight.states(np.array([T0 + 59.9, T0 + 60]))
    assert conic_of(before[:3], before[3:]).apogee_km == pytest.approx(20_000, abs=2)
    assert conic_of(after[:3], after[3:]).apogee_km == pytest.approx(30_000, abs=2)


def test_a_state_does_not_depend_on_what_was_asked_before():
    first, second = Flight(circular(7000)), Flight(circular(7000))
    first.states(np.array([T0 + 20_000]))
    times_s = np.array([T0 + 5_000])
    assert (first.states(times_s) == second.states(times_s)).all()


def test_a_flight_ends_at_its_re_entry():
    flight = Flight(circular(6378 + 135, 0.02))
    flight.reach(T0 + 86_400)
    assert flight.has_reentered and flight.end_s < T0 + 6 * 3600
    assert np.linalg.norm(flight.states(np.array([flight.end_s]))[0, :3]) < 6378 + 110


def test_skipping_arcs_that_drag_would_spoil_changes_no_state(monkeypatch):
    times_s = T0 + np.arange(0, 300, 10.0)
    quick = Flight(circular(6378 + 130, 22)).states(times_s)
    monkeypatch.setattr(integrator, "_MOST_DAMPING", np.inf)
    assert np.array_equal(Flight(circular(6378 + 130, 22)).states(times_s), quick)


def test_flights_in_use_are_found_however_many_and_others_are_kept_by_their_bytes(monkeypatch):
    monkeypatch.setattr(kept_flights, "MOST_BYTES", 50_000)
    orbits = [circular(7000 + extra_km, 0.02) for extra_km in range(1300)]
    flights = kept_flights.flights_of(orbits, while_usable=True)
    assert kept_flights.flights_of(orbits, while_usable=True) == flights
    del flights
    assert 40_000 < sum(flight.size_bytes for flight in kept_flights._recent.values()) <= 50_000
