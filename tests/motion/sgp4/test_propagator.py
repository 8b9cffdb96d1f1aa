from importlib.resources import files

import numpy as np
import pytest

from orbit_reference import START_S, elements_of, orbit, reference_teme_km
from subpoint.motion.fleet import motion_of
from subpoint.motion.sgp4.propagator import Propagator

DAY_S = 86_400
ONLY = np.array([0])


def verification_cases():
    lines = files("sgp4").joinpath("SGP4-VER.TLE").read_text().splitlines()
    lines = [line[:69] for line in lines if line.startswith(("1 ", "2 "))]
    outputs = files("sgp4").joinpath("tcppver.out").read_text().split("xx")[1:]
    for first, second, output in zip(lines[::2], lines[1::2], outputs, strict=True):
        rows = [line.split()[:7] for line in output.splitlines() if len(line.split()) > 6]
        yield int(first[2:7]), f"{first}\n{second}", np.array(rows, float)


CASES = list(verification_cases())
# The minute at which the reference run stops, and its error code. 33334 fails at its epoch.
ERRORS = {
    22312: (494.2028672, 1),
    28350: (1560, 1),
    28872: (55, 6),
    29141: (440, 6),
    33333: (25, 4),
}


def case(number):
    return next(Propagator(elements_of(text)) for each, text, _ in CASES if each == number)


@pytest.mark.parametrize(
    ("text", "rows"), [c[1:] for c in CASES if c[0] != 33334], ids=lambda _: ""
)
def test_the_verification_set_is_met_to_a_millimetre(text, rows):
    propagator = Propagator(elements_of(text))
    states = propagator.model.vectors(ONLY, rows[None, :, 0], with_velocity=True)[:, 0].T
    np.testing.assert_allclose(states[:, :3], rows[:, 1:4], rtol=0, atol=1e-6)
    np.testing.assert_allclose(states[:, 3:], rows[:, 4:], rtol=0, atol=1e-8)
    assert not propagator.model.error_codes(ONLY, rows[None, :, 0]).any()

    # The last case runs years past the object's first decay, where it must stay gone.
    position, velocity = propagator.states_teme(propagator.epochs_s[0] + 60 * rows[:, 0])
    expected = np.where(rows[:, :1] > 1_800_000, np.nan, rows[:, 1:])
    np.testing.assert_allclose(np.hstack([position[0], velocity[0]]), expected, rtol=0, atol=3e-6)


@pytest.mark.parametrize(("number", "error"), [*ERRORS.items(), (20413, (1_844_345, 6))])
def test_the_verification_errors_end_an_object_for_good(number, error):
    propagator, (minute, code) = case(number), error
    assert propagator.model.error_codes(ONLY, np.array([[minute]], float)).tolist() == [[code]]
    failed_s = propagator.epochs_s[0] + 60 * minute
    assert np.isnan(propagator.positions_teme_km(failed_s + np.geomspace(1, 1e9, 300))).all()
    (failure,) = propagator.failures(propagator.epochs_s[0], failed_s)
    assert failure.satellite == 0 and failure.time_s < failed_s and failure.reason


def test_a_set_that_fails_at_its_epoch_is_never_usable():
    propagator = case(33334)
    epoch_s = propagator.epochs_s[0]
    assert np.isnan(propagator.positions_teme_km(epoch_s + np.arange(-5, 6) * 60.0)).all()
    assert len(propagator.failures(epoch_s, epoch_s)) == 1


@pytest.mark.parametrize("days", [-20, 0, 154])
def test_a_real_catalogue_agrees_with_the_sgp4_package_or_is_flagged(shared_data, days):
    elements = elements_of((shared_data / "elements/active-2026-07-24.tle").read_text())
    time_s = START_S + days * DAY_S
    propagator = motion_of(elements)
    ours = propagator.positions_teme_km([time_s])[:, 0]
    failed = np.isnan(ours[:, 0])
    assert np.flatnonzero(failed).tolist() == [
        f.satellite for f in propagator.failures(time_s, time_s)
    ]
    assert failed.sum() < (920 if days > 100 else 160)
    assert days < 100 or failed.sum() >= 754 + 143

    sample = np.flatnonzero(~failed)[::17]
    theirs = [reference_teme_km(elements.rows[index], [time_s])[0] for index in sample]
    np.testing.assert_allclose(ours[sample], theirs, rtol=0, atol=1e-3)
    near_earth = ~failed & (elements.rows["mean_motion_rev_day"] > 14)
    assert np.linalg.norm(ours[near_earth], axis=1).min() > 6378
    assert np.linalg.norm(ours[near_earth], axis=1).max() < 8500


def test_no_answer_depends_on_earlier_questions(shared_data):
    elements = elements_of((shared_data / "elements/decaying-2026-04.tle").read_text())
    times_s = np.median(elements.epochs_s) + np.linspace(-60, 60, 241) * DAY_S
    stepwise = Propagator(elements)
    outwards = np.argsort(np.abs(np.arange(241) - 120))
    frames = {index: stepwise.positions_teme_km([times_s[index]])[:, 0] for index in outwards}
    at_once = Propagator(elements).positions_teme_km(times_s)
    np.testing.assert_array_equal(np.stack([frames[i] for i in range(241)], axis=1), at_once)
    assert 0 < np.isnan(at_once).mean() < 1


def test_the_paired_form_is_the_diagonal_of_the_grid():
    fleet = orbit([500, 20_200, 35_786], 55, names=["low", "medium", "high"])
    propagator, indices = motion_of(fleet), [2, 0, 1, 2]
    times_s = START_S + np.array([9, -3, 0.5, -40]) * DAY_S
    grid = np.concatenate(propagator.states_teme(times_s, indices), axis=2)
    paired = np.hstack(propagator.paired_states_teme(times_s, indices))
    np.testing.assert_array_equal(paired, grid[range(4), range(4)])
    assert motion_of(fleet.take([0, 1, 2])) is propagator


def test_an_empty_fleet_has_empty_answers():
    propagator = motion_of(orbit(500, 0).take([]))
    assert propagator.positions_teme_km([START_S]).shape == (0, 1, 3)
    assert propagator.failures(START_S, START_S + 1) == []
