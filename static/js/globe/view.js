// The camera. It looks straight down on a place, north up, in the Earth-fixed frame.
import { EARTH_RADIUS_KM, onGround, RADIANS } from "./motion.js";

/** @typedef {{lat_deg: number, lon_deg: number, altitude_km: number}} Pose */
/** @typedef {import("./motion.js").Point} Point */

/** The field of view, across the canvas's shorter side. */
const FIELD_DEG = 40;
const [LOWEST_KM, HIGHEST_KM] = [300, 500_000];

/** @param {number} degrees */
export const wrapLongitude = (degrees) => degrees - 360 * Math.round(degrees / 360);

/** @param {Point} a @param {Point} b */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export class View {
  isFlat = false;
  /** @type {Pose} */
  pose = { lat_deg: 25, lon_deg: 10, altitude_km: 18_000 };
  /** The canvas's size, in CSS pixels. */
  width = 1;
  height = 1;
  /** @type {Point[]} up, east and north, at the place under the camera */
  #axes = [];

  constructor() {
    this.moveTo(this.pose);
  }

  /**
   * @template {View} T
   * @this {new () => T}
   * @param {{pose: Pose, width: number, height: number}} other
   */
  static like(other) {
    const { pose, width, height } = other;
    const view = Object.assign(new this(), { width, height });
    view.moveTo(pose);
    return view;
  }

  /** @param {Pose} pose */
  moveTo({ lat_deg, lon_deg, altitude_km }) {
    this.pose = {
      lat_deg: Math.max(-89.9, Math.min(89.9, lat_deg)),
      lon_deg: wrapLongitude(lon_deg),
      altitude_km: Math.max(LOWEST_KM, Math.min(HIGHEST_KM, altitude_km)),
    };
    const { lat_deg: lat, lon_deg: lon } = this.pose;
    this.#axes = [
      onGround(this.pose),
      onGround({ lat_deg: 0, lon_deg: lon + 90 }),
      onGround({ lat_deg: lat + 90, lon_deg: lon }),
    ];
  }

  /** The camera's distance from the Earth's centre, in Earth radii. */
  get distance() {
    return 1 + this.pose.altitude_km / EARTH_RADIUS_KM;
  }

  /** How much of the ground under the camera one pixel covers. */
  get kmPerPixel() {
    return this.pose.altitude_km / this.focalPixels;
  }

  /** Where a drag by so many pixels leads. @param {number} right @param {number} down @param {number} zoom */
  dragged(right, down, zoom) {
    const { lat_deg, lon_deg, altitude_km } = this.pose;
    const degrees = Math.min(0.4, this.kmPerPixel / EARTH_RADIUS_KM / RADIANS);
    return {
      lat_deg: lat_deg + down * degrees,
      lon_deg: lon_deg - (right * degrees) / Math.max(0.4, Math.cos(lat_deg * RADIANS)),
      altitude_km: altitude_km * zoom,
    };
  }

  get focalPixels() {
    return Math.min(this.width, this.height) / 2 / Math.tan((FIELD_DEG / 2) * RADIANS);
  }

  /**
   * @param {Point} point Earth-fixed
   * @returns {{x: number, y: number} | null} null if out of sight
   */
  toScreen(point) {
    const [up, east, north] = this.#axes.map((axis) => dot(axis, point));
    const { distance } = this;
    const depth = distance - up;
    const rangeSquared = depth * depth + east * east + north * north;
    // The line of sight is nearest to the Earth's centre at this share of its length.
    const nearest = (distance * depth) / rangeSquared;
    const isBehindEarth = nearest < 1 && distance * (distance - nearest * depth) < 1;
    if (depth <= 0 || isBehindEarth) return null;
    const x = this.width / 2 + (this.focalPixels * east) / depth;
    const y = this.height / 2 - (this.focalPixels * north) / depth;
    return x < 0 || y < 0 || x > this.width || y > this.height ? null : { x, y };
  }
}
