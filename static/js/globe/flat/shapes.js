// Lines and areas of the flat map, in degrees of longitude and latitude.
import { RADIANS } from "../motion.js";
import { wrapLongitude } from "../view.js";
import { subpoint } from "./view.js";

/** @typedef {number[][]} Line its longitudes run on past the date line, so that it never jumps */

const CIRCLE_POINTS = 120;

/** @param {number[][]} points @returns {Line} */
function unwrapped(points) {
  let last = points[0]?.[0] ?? 0;
  return points.map(([lon, lat]) => {
    last += wrapLongitude(lon - last);
    return [last, lat];
  });
}

/**
 * Traces the ground under a polyline. A long segment bends on this map, so it is cut up.
 * @param {ArrayLike<number>} line x, y, z, Earth-fixed; a NaN is left out
 */
export function groundLine(line) {
  const points = [];
  for (let at = 0; at + 6 <= line.length; at += 3) {
    if (!Number.isFinite(line[at] + line[at + 3])) continue;
    for (let step = 0; step <= 4; step++) {
      const between = (/** @type {number} */ axis) =>
        line[at + axis] + (step / 4) * (line[at + 3 + axis] - line[at + axis]);
      points.push(subpoint([between(0), between(1), between(2)]));
    }
  }
  return unwrapped(points);
}

/**
 * Outlines the ground within an angle of a point. An area that holds a pole is closed along the
 * map's edge.
 * @param {number[]} centre @param {number} radius in radians, at the Earth's centre
 * @returns {{edge: Line, area: Line}}
 */
export function circle([lon_deg, lat_deg], radius) {
  const [sinLat, cosLat] = [Math.sin(lat_deg * RADIANS), Math.cos(lat_deg * RADIANS)];
  const [sin, cos] = [Math.sin(radius), Math.cos(radius)];
  const edge = unwrapped(
    Array.from({ length: CIRCLE_POINTS + 1 }, (_, step) => {
      const bearing = (2 * Math.PI * step) / CIRCLE_POINTS;
      const [north, east] = [sin * Math.cos(bearing), sin * Math.sin(bearing)];
      const [lon, lat] = subpoint([
        cos * cosLat - north * sinLat,
        east,
        cos * sinLat + north * cosLat,
      ]);
      return [lon_deg + lon, lat];
    }),
  );
  const [first, last] = [edge[0][0], edge[CIRCLE_POINTS][0]];
  const pole = Math.sign(lat_deg) * 90;
  return {
    edge,
    area: Math.abs(last - first) > 180 ? [...edge, [last, pole], [first, pole]] : edge,
  };
}

/**
 * Joins lines into a path, repeated at whole turns of longitude so that one copy is in sight.
 * @param {Line[]} lines
 */
export function pathOf(lines) {
  const path = new Path2D();
  for (const line of lines) {
    for (const turn of [-720, -360, 0, 360, 720]) {
      line.forEach(
        ([lon, lat], at) => void (at ? path.lineTo : path.moveTo).call(path, lon + turn, lat),
      );
    }
  }
  return path;
}
