// The part of the flat map that the clock leaves alone: land, a heat map, the grid and coasts.

/** The land's path has this many units around the equator: see builder/node/land.mjs. */
const STEPS = 16_384;
const GRID_DEG = 30;

/** @typedef {OffscreenCanvasRenderingContext2D} Pen */

/**
 * From here on the pen draws in degrees, north up, and only on one copy of the Earth.
 * @param {Pen} pen @param {import("./view.js").FlatView} view @param {number} pixelRatio
 */
export function inDegrees(pen, view, pixelRatio) {
  const scale = view.pixelsPerDegree * pixelRatio;
  pen.translate((view.width * pixelRatio) / 2, view.middlePx * pixelRatio);
  pen.scale(scale, -scale);
  pen.translate(-view.pose.lon_deg, -view.middleDeg);
  pen.beginPath();
  pen.rect(view.pose.lon_deg - 180, -90, 360, 180);
  pen.clip();
  pen.lineJoin = "round";
}

/**
 * @param {Pen} pen in degrees
 * @param {import("./view.js").FlatView} view
 * @param {{land: Path2D, heat: OffscreenCanvas | null, colour(name: string, alpha?: number): string}} looks
 */
export function drawGround(pen, view, { land, heat, colour }) {
  const pixel = 1 / view.pixelsPerDegree;
  const coasts = new Path2D();
  const turns = [0, 360 * Math.sign(view.pose.lon_deg)].slice(0, view.pose.lon_deg ? 2 : 1);
  for (const turn of turns) {
    coasts.addPath(land, new DOMMatrix([360 / STEPS, 0, 0, -360 / STEPS, turn - 180, 90]));
  }
  pen.fillStyle = colour("ocean");
  pen.fillRect(-360, -90, 720, 180);
  pen.fillStyle = colour("land");
  pen.fill(coasts);
  if (heat) {
    pen.imageSmoothingEnabled = false;
    // Each copy overlaps the next a little, or a seam would show.
    for (const turn of turns) pen.drawImage(heat, turn - 180, -90, 360 + pixel / 2, 180);
  }

  pen.beginPath();
  for (let lon = -360; lon < 360; lon += GRID_DEG) pen.rect(lon, -91, GRID_DEG, 182);
  for (let lat = -60; lat < 60; lat += GRID_DEG) pen.rect(-361, lat, 722, GRID_DEG);
  Object.assign(pen, { strokeStyle: colour("grid", 0.3), lineWidth: 0.8 * pixel }).stroke();
  // A pale line on a dark one shows over every shade of a heat map.
  /** @type {[string, number][]} */
  const strokes = heat
    ? [
        ["#10151fb0", 2],
        ["#fff", 0.8],
      ]
    : [[colour("shore"), 0.8]];
  for (const [strokeStyle, width] of strokes) {
    Object.assign(pen, { strokeStyle, lineWidth: width * pixel }).stroke(coasts);
  }
}
