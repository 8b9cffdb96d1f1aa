// Where things are between Python's frames. This only draws: no published number comes from here.
//
// Lengths are in Earth radii, and times in units that make the Earth's GM equal to one.

export const EARTH_RADIUS_KM = 6378.137;
export const TIME_UNIT_S = Math.sqrt(EARTH_RADIUS_KM ** 3 / 398600.4418);
export const RADIANS = Math.PI / 180;

export const KEPLER_STEPS = 6;
const J2000_UNIX_S = 946_728_000;

/** @typedef {[number, number, number]} Point */

/** @param {number} time_s */
const daysSinceJ2000 = (time_s) => (time_s - J2000_UNIX_S) / 86_400;

/** The angle from TEME to the Earth-fixed frame. @param {number} time_s */
export const siderealAngle = (time_s) =>
  ((280.46061837 + 360.98564736629 * daysSinceJ2000(time_s)) % 360) * RADIANS;

/** @param {Point} point @param {number} angle @returns {Point} */
export function temeToEarthFixed([x, y, z], angle) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [cos * x + sin * y, cos * y - sin * x, z];
}

/** @param {{lat_deg: number, lon_deg: number}} place @returns {Point} */
export function onGround({ lat_deg, lon_deg }) {
  const [lat, lon] = [lat_deg * RADIANS, lon_deg * RADIANS];
  return [Math.cos(lat) * Math.cos(lon), Math.cos(lat) * Math.sin(lon), Math.sin(lat)];
}

/** The Earth-fixed direction of the Sun, to about 0.02°. @param {number} time_s */
export function sunDirection(time_s) {
  const days = daysSinceJ2000(time_s);
  const anomaly = (357.528 + 0.9856003 * days) * RADIANS;
  const centre = 1.915 * Math.sin(anomaly) + 0.02 * Math.sin(2 * anomaly);
  const longitude = (280.46 + 0.9856474 * days + centre) * RADIANS;
  const [tilt, sin] = [23.436 * RADIANS, Math.sin(longitude)];
  return temeToEarthFixed(
    [Math.cos(longitude), Math.cos(tilt) * sin, Math.sin(tilt) * sin],
    siderealAngle(time_s),
  );
}

/**
 * States in km and km/s, in our units. A hidden satellite becomes all zeros, because shaders need
 * not know NaN.
 * @param {Float32Array} states
 */
export function scaledStates(states) {
  const scaled = new Float32Array(states.length);
  for (let first = 0; first < states.length; first += 6) {
    if (!Number.isFinite(states[first] + states[first + 3])) continue;
    for (let axis = first; axis < first + 3; axis++) {
      scaled[axis] = states[axis] / EARTH_RADIUS_KM;
      scaled[axis + 3] = (states[axis + 3] * TIME_UNIT_S) / EARTH_RADIUS_KM;
    }
  }
  return scaled;
}

/**
 * Two-body motion by Lagrange's f and g, for picking and labels. The painter's shaders do the same.
 * @param {Float32Array} states scaled @param {number} index @param {number} elapsed
 * @returns {Point | null} in TEME; null if hidden
 */
export function coast(states, index, elapsed) {
  const at = 6 * index;
  const [x, y, z] = [states[at], states[at + 1], states[at + 2]];
  const [u, v, w] = [states[at + 3], states[at + 4], states[at + 5]];
  const radius = Math.sqrt(x * x + y * y + z * z);
  if (!radius) return null;
  const alpha = Math.max(2 / radius - (u * u + v * v + w * w), 1e-3);
  const rate = alpha * Math.sqrt(alpha);
  const [eCos, eSin] = [1 - radius * alpha, (x * u + y * v + z * w) * Math.sqrt(alpha)];
  let turn = rate * elapsed;
  for (let step = 0; step < KEPLER_STEPS; step++) {
    const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
    const miss = turn - eCos * sin + eSin * (1 - cos) - rate * elapsed;
    if (Math.abs(miss) < 1e-7) break;
    turn -= Math.max(-0.7, Math.min(0.7, miss / (1 - eCos * cos + eSin * sin)));
  }
  const f = 1 - (1 - Math.cos(turn)) / (radius * alpha);
  const g = elapsed - (turn - Math.sin(turn)) / rate;
  return [f * x + g * u, f * y + g * v, f * z + g * w];
}

/** The side of a target's square in pixels, which shrinks as they crowd. @param {number} count */
export const targetSize = (count) => (count > 3000 ? 2 : count > 300 ? 4 : 6);
