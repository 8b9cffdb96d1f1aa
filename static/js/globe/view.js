// The camera. It looks straight down on a place, north up, in the Earth-fixed frame.
import { PerspectiveCamera, Vector3 } from "three";
import { EARTH_RADIUS_KM, onGround, RADIANS } from "./motion.js";

/** @typedef {{lat_deg: number, lon_deg: number, altitude_km: number}} Pose */

/** Across the shorter side. */
const FIELD_DEG = 40;
const [LOWEST_KM, HIGHEST_KM] = [300, 500_000];

/** @param {number} degrees */
export const wrapLongitude = (degrees) => degrees - 360 * Math.round(degrees / 360);

/** The Earth is a unit sphere that no depth buffer knows of: each layer asks what it hides. */
export const OCCLUSION_GLSL = `
bool behindEarth(vec3 point) {
  vec3 ray = point - cameraPosition;
  float nearest = -dot(cameraPosition, ray) / dot(ray, ray);
  return nearest > 0.0 && nearest < 1.0 && length(cameraPosition + nearest * ray) < 1.0;
}`;

export class View {
  camera = new PerspectiveCamera(FIELD_DEG, 1, 0.005, 1000);
  /** @type {Pose} */
  pose = { lat_deg: 25, lon_deg: 10, altitude_km: 18_000 };
  width = 1;
  height = 1;
  #scratch = new Vector3();

  /** @param {number} width @param {number} height in CSS pixels */
  resize(width, height) {
    [this.width, this.height] = [width, height];
    this.camera.aspect = width / height;
    this.camera.fov = (2 * Math.atan(height / 2 / this.#focalPixels)) / RADIANS;
    this.camera.updateProjectionMatrix();
    this.moveTo(this.pose);
  }

  /** @param {Pose} pose */
  moveTo({ lat_deg, lon_deg, altitude_km }) {
    this.pose = {
      lat_deg: Math.max(-89.9, Math.min(89.9, lat_deg)),
      lon_deg: wrapLongitude(lon_deg),
      altitude_km: Math.max(LOWEST_KM, Math.min(HIGHEST_KM, altitude_km)),
    };
    const distance = 1 + this.pose.altitude_km / EARTH_RADIUS_KM;
    this.camera.position.fromArray(onGround(this.pose)).multiplyScalar(distance);
    this.camera.up.set(0, 0, 1);
    this.camera.lookAt(0, 0, 0);
    this.camera.updateMatrixWorld();
  }

  /** How much of the ground under the camera one pixel covers. */
  get kmPerPixel() {
    return this.pose.altitude_km / this.#focalPixels;
  }

  get #focalPixels() {
    return Math.min(this.width, this.height) / 2 / Math.tan((FIELD_DEG / 2) * RADIANS);
  }

  /**
   * @param {import("./motion.js").Point} point Earth-fixed
   * @returns {{x: number, y: number} | null} null if out of sight
   */
  toScreen(point) {
    const eye = this.camera.position;
    const ray = this.#scratch.fromArray(point).sub(eye);
    const nearest = -eye.dot(ray) / ray.lengthSq();
    if (nearest > 0 && nearest < 1 && ray.multiplyScalar(nearest).add(eye).length() < 1)
      return null;
    const { x, y, z } = this.#scratch.fromArray(point).project(this.camera);
    if (Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1) return null;
    return { x: ((1 + x) * this.width) / 2, y: ((1 - y) * this.height) / 2 };
  }
}
