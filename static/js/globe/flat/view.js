// The camera of the flat map, which is equirectangular. Its altitude stands for a scale.
import { EARTH_RADIUS_KM, RADIANS } from "../motion.js";
import { View, wrapLongitude } from "../view.js";

/** From this altitude up, the whole Earth shows. */
const WHOLE_FROM_KM = 18_000;
/** The counts above the map take this many pixels of height. */
const COUNTS_PX = 52;

/** The point below, as longitude and latitude in degrees. @param {ArrayLike<number>} point Earth-fixed */
export const subpoint = ({ 0: x, 1: y, 2: z }) => [
  Math.atan2(y, x) / RADIANS,
  Math.atan2(z, Math.hypot(x, y)) / RADIANS,
];

export class FlatView extends View {
  isFlat = true;

  get pixelsPerDegree() {
    const whole = Math.min(this.width / 360, this.height / 180);
    return whole * Math.max(1, WHOLE_FROM_KM / this.pose.altitude_km);
  }

  get kmPerPixel() {
    return (EARTH_RADIUS_KM * RADIANS) / this.pixelsPerDegree;
  }

  /** The pixels from the top to the map's middle. Spare room goes mostly below, to the legend. */
  get middlePx() {
    const spare = Math.max(0, this.height - 180 * this.pixelsPerDegree);
    return (this.height - spare) / 2 + Math.max(0.3 * spare, Math.min(0.5 * spare, COUNTS_PX));
  }

  /** The latitude in the middle, held back so that nothing beyond a pole comes into sight. */
  get middleDeg() {
    const most = Math.max(0, 90 - this.height / 2 / this.pixelsPerDegree);
    return Math.max(-most, Math.min(most, this.pose.lat_deg));
  }

  /** @param {number} right @param {number} down @param {number} zoom */
  dragged(right, down, zoom) {
    const { lat_deg, lon_deg, altitude_km } = this.pose;
    const isWhole = altitude_km >= WHOLE_FROM_KM;
    // Zooming out further would change nothing here, and shrink the globe.
    const zoomed_km = Math.min(WHOLE_FROM_KM, Math.min(WHOLE_FROM_KM, altitude_km) * zoom);
    return {
      lat_deg: isWhole || !down ? lat_deg : this.middleDeg + down / this.pixelsPerDegree,
      lon_deg: lon_deg - right / this.pixelsPerDegree,
      altitude_km: isWhole && zoom >= 1 ? altitude_km : zoomed_km,
    };
  }

  /** @param {import("../motion.js").Point} point Earth-fixed */
  toScreen(point) {
    const [lon_deg, lat_deg] = subpoint(point);
    const scale = this.pixelsPerDegree;
    const x = this.width / 2 + scale * wrapLongitude(lon_deg - this.pose.lon_deg);
    const y = this.middlePx - scale * (lat_deg - this.middleDeg);
    return x < 0 || y < 0 || x > this.width || y > this.height ? null : { x, y };
  }
}
