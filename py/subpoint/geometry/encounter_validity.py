"""Checks whether an encounter is as brief and as straight as the 2D probability assumes.

The checks follow the idea of Hall's usage violations of the 2D method, which NASA's CARA team
applies. The encounter is linearised again about the likeliest point of collision, with errors that
are Gaussian in equinoctial elements. The 2D method holds if the two answers agree.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from subpoint.core.constants import Floats
from subpoint.geometry.encounter import Pair, UncertainState
from subpoint.motion.equinoctial import KeplerOrbit

Violation = Literal["impossible_covariance", "slow", "curved"]

_MOST_RATIO = 1.1
_MOST_SHARE_OF_ORBIT = 0.05
_MOST_VELOCITY_ERROR = 0.2
_FAST_KM_S = 0.05
# This much further off, the probability's density has fallen to a hundredth.
_NEGLIGIBLE_DISTANCE2 = 9.2
_MOST_ROUNDS = 40
_SETTLED = 1e-4


class _Crossing(NamedTuple):
    log_rate: float
    """This is the logarithm of the probability for a small hard body, up to a constant."""
    time_s: float
    spread_s: float
    likeliest: list[Floats]
    """These are each object's most likely elements, given that they collide."""


def violation(pair: Pair, radius_m: float) -> Violation | None:
    """Return the assumption of the 2D probability that an encounter violates, if there is one.

    Errors are Gaussian in orbital elements rather than in space, and so bend with the orbit. The
    straight encounter is compared with the one about the likeliest point of collision.
    """
    for state in pair:
        least, _, most = np.linalg.eigvalsh(state.covariance_rtn[:3, :3])
        if least < -1e-14 * most:
            return "impossible_covariance"
    orbits = [KeplerOrbit.through(state.state) for state in pair]
    covariances = []
    for orbit, state in zip(orbits, pair, strict=True):
        inverse = np.linalg.inv(orbit.linearised(orbit.elements, 0)[1])
        covariances.append(inverse @ _completed(state).covariance @ inverse.T)
    first = last = _crossing(orbits, covariances, [orbit.elements for orbit in orbits], 0)
    if first is None:
        return "impossible_covariance"
    speed_m_s = 1000 * np.linalg.norm((pair[1].state - pair[0].state)[3:])
    duration_s = 2 * (3 * first.spread_s + radius_m / speed_m_s)
    if duration_s > _MOST_SHARE_OF_ORBIT * min(orbit.period_s for orbit in orbits):
        return "slow"
    if _is_velocity_uncertain(pair) or _meets_again(orbits, covariances, radius_m):
        return "slow"
    for _ in range(_MOST_ROUNDS):
        assert last
        before, last = last, _crossing(orbits, covariances, last.likeliest, last.time_s)
        if last is None:
            break
        if abs(last.log_rate - before.log_rate) < _SETTLED:
            return None if abs(last.log_rate - first.log_rate) < math.log(_MOST_RATIO) else "curved"
    return "curved"


def _is_velocity_uncertain(pair: Pair) -> bool:
    """Tell whether the relative velocity is too uncertain for the 2D method, which assumes it."""
    summed = sum(_completed(state).covariance[3:, 3:] for state in pair)
    speed_km_s = np.linalg.norm((pair[1].state - pair[0].state)[3:])
    return bool(np.trace(summed) > (_MOST_VELOCITY_ERROR * speed_km_s) ** 2)


def _meets_again(orbits: list[KeplerOrbit], covariances: list[Floats], radius_m: float) -> bool:
    """Return whether the objects are about as near, by Mahalanobis distance, at another time.

    It looks up to 0.4 of an orbit each way. At half an orbit a separate conjunction may follow.
    """

    def distance2(time_s: float) -> float:
        offset, summed = np.zeros(3), np.eye(3) * (radius_m / 2000) ** 2
        for sign, orbit, covariance in zip((-1, 1), orbits, covariances, strict=True):
            state, jacobian = orbit.linearised(orbit.elements, time_s)
            offset += sign * state[:3]
            summed += jacobian[:3] @ covariance @ jacobian[:3].T
        return float(offset @ np.linalg.solve(summed, offset))

    period_s = min(orbit.period_s for orbit in orbits)
    speed_km_s = np.linalg.norm(np.subtract(*(o.states(np.zeros(1))[0, 3:] for o in orbits)))
    if speed_km_s > _FAST_KM_S:
        return False
    shares = np.linspace(_MOST_SHARE_OF_ORBIT, 0.4, 15)
    nearest = min(distance2(share * period_s) for share in np.r_[-shares, shares].tolist())
    return nearest < distance2(0) + _NEGLIGIBLE_DISTANCE2


def _completed(orbit: UncertainState) -> UncertainState:
    """Give a covariance without velocity errors those that keep the orbit's period and path."""
    if orbit.covariance_rtn[3:].any():
        return orbit
    rate_rad_s = np.linalg.norm(orbit.state[3:]) / np.linalg.norm(orbit.state[:3])
    spread = np.vstack([np.eye(3), -rate_rad_s * np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]])])
    return orbit._replace(covariance_rtn=spread @ orbit.covariance_rtn[:3, :3] @ spread.T)


def _crossing(
    orbits: list[KeplerOrbit], covariances: list[Floats], about: list[Floats], time_s: float
) -> _Crossing | None:
    """Find where two orbits most likely collide, with each linearised about the given elements.

    Return None if the elements or their errors make no sense.
    """
    if not all(n > 0 and math.hypot(af, ag) < 1 for n, af, ag, *_ in about):
        return None
    offset, velocity, summed, gains = np.zeros(3), np.zeros(3), np.zeros((3, 3)), []
    for sign, orbit, covariance, elements in zip((-1, 1), orbits, covariances, about, strict=True):
        state, jacobian = orbit.linearised(elements, time_s)
        offset += sign * (state[:3] + jacobian[:3] @ (orbit.elements - elements))
        velocity += sign * state[3:]
        summed += jacobian[:3] @ covariance @ jacobian[:3].T
        gains.append(sign * covariance @ jacobian[:3].T)
    variances, axes = np.linalg.eigh(summed)
    if variances[0] <= 0:
        return None
    weight = axes / variances @ axes.T
    sharpness = velocity @ weight @ velocity
    shift_s = -(velocity @ weight @ offset) / sharpness
    miss = offset + shift_s * velocity
    volume = np.log(variances).sum() + math.log(sharpness / (velocity @ velocity))
    likeliest = [o.elements - gain @ weight @ miss for o, gain in zip(orbits, gains, strict=True)]
    log_rate = -(miss @ weight @ miss + volume) / 2
    return _Crossing(log_rate, time_s + shift_s, sharpness**-0.5, likeliest)
