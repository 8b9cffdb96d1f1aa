"""What a `Motion` without mean elements of its own can tell from its states."""

from collections.abc import Sequence

import numpy as np

from subpoint.core.constants import DAY_S, EARTH_RADIUS_KM, Floats, Indices
from subpoint.motion.elements import ElementSets
from subpoint.motion.osculating import GM_KM3_S2, Conic, conic_of, period_s
from subpoint.motion.protocol import MeanOrbits, Motion, OrbitBounds, Selection

_SHARES = np.linspace(0, 1, 9)


def padded_breaks_s(each_s: Sequence[Floats], start_s: float, end_s: float) -> Floats:
    """Pad each satellite's rising breaks into the array that `Motion.breaks_s` returns."""
    within = [own[(start_s < own) & (own <= end_s)] for own in each_s]
    breaks_s = np.full((len(within), max(map(len, within), default=0)), np.inf)
    for row, own in zip(breaks_s, within, strict=True):
        row[: len(own)] = own
    return breaks_s


class SampledMotion(Motion):
    def __init__(self, fleet: ElementSets) -> None:
        self._rows, self.ids, self._epochs_s = fleet.rows, fleet.ids, fleet.epochs_s

    def mean_orbits(self, indices: Selection = None) -> MeanOrbits:
        """Return the orbits that the fleet's rows give, with each axis from Kepler's third law."""
        satellites = self.select(indices)
        rows = self._rows[satellites]
        rate_rad_s = rows["mean_motion_rev_day"] * (2 * np.pi / DAY_S)
        return MeanOrbits(
            epoch_s=self._epochs_s[satellites],
            period_s=2 * np.pi / rate_rad_s,
            mean_motion_rad_s=rate_rad_s,
            axis_km=np.cbrt(GM_KM3_S2 / rate_rad_s**2),
            eccentricity=rows["eccentricity"],
            inclination_deg=rows["inclination_deg"],
        )

    def bounds(self, satellites: Indices, first_s: Floats, last_s: Floats) -> OrbitBounds:
        if not len(satellites):
            return OrbitBounds(first_s, first_s, first_s)
        breaks_s = self.breaks_s(first_s.min(), last_s.max(), satellites)
        first_s, last_s = self._span_or_epoch_s(satellites, first_s, last_s)
        times_s = np.hstack([first_s + (last_s - first_s) * _SHARES, breaks_s])
        conic = self._conics(satellites, times_s.clip(first_s, last_s))
        # An ascent's or a re-entry's orbit passes through the Earth, and the satellite does not.
        least_km = np.maximum(conic.perigee_km.min(axis=1), 0.99 * EARTH_RADIUS_KM)
        greatest_km = np.maximum(conic.apogee_km.max(axis=1), least_km)
        return OrbitBounds(period_s(conic.axis_km.min(axis=1)), least_km, greatest_km)

    def mean_angles_rad(self, satellites: Indices, time_s: float) -> Floats:
        at_s = self._span_or_epoch_s(satellites, self._epochs_s[satellites], time_s)[1]
        conic = self._conics(satellites, at_s)
        return np.stack([conic.node_rad, conic.latitude_argument_rad])[..., 0] % (2 * np.pi)

    def _span_or_epoch_s(
        self, satellites: Indices, start_s: Floats, end_s: Floats | float
    ) -> tuple[Floats, Floats]:
        """Return each satellite's usable span as two columns, or its epoch twice if it has none."""
        span_s = np.array(self.usable_span_s(start_s, end_s, satellites))
        span_s = np.where(span_s[0] <= span_s[1], span_s, self._epochs_s[satellites])
        return span_s[0, :, None], span_s[1, :, None]

    def _conics(self, satellites: Indices, times_s: Floats) -> Conic:
        states = np.moveaxis(self.raw_states_teme(satellites, times_s, True), 0, -1)
        return conic_of(states[..., :3], states[..., 3:])
