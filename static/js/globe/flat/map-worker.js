// Paints the flat map on a 2D canvas. It takes the same calls as the globe's painter.
import { openChannel } from "../../channel.js";
import {
  coast,
  RADIANS,
  siderealAngle,
  sunDirection,
  targetSize,
  temeToEarthFixed,
} from "../motion.js";
import { drawGround, inDegrees } from "./ground.js";
import { circle, groundLine, pathOf } from "./shapes.js";
import { FlatView, subpoint } from "./view.js";

/** @typedef {import("./ground.js").Pen} Pen */

const penOf = (/** @type {OffscreenCanvas} */ canvas) =>
  /** @type {Pen} */ (canvas.getContext("2d"));

/** @type {Pen} */
let pen;
/** @type {Record<string, number[]>} */
let theme = {};
/** @type {import("../painter/painter.js").Layers | undefined} */
let layers;
/** @type {OffscreenCanvas | null} */
let heat = null;
let [land, paths, behind, ahead] = [new Path2D(), new Path2D(), new Path2D(), new Path2D()];
/** @type {number[][]} longitude and latitude */
let targets = [];
const ground = penOf(new OffscreenCanvas(1, 1));
/** The view that the ground was drawn for. */
let drawnFor = "";

/** @param {string} name @param {number} [alpha] @param {number} [index] of a series */
const colour = (name, alpha = 1, index = 0) =>
  `rgb(${theme[name]
    .slice(3 * index, 3 * index + 3)
    .map((part) => 255 * part)
    .join(" ")} / ${alpha})`;

function groundChanged() {
  drawnFor = "";
  channel.tell("stale");
}

/** @param {FlatView} view */
function drawTargets({ pixelsPerDegree, pose }) {
  const side = (targetSize(targets.length) - 1) / pixelsPerDegree;
  Object.assign(ground, { strokeStyle: colour("ink", 0.8), lineWidth: 1 / pixelsPerDegree });
  for (const [east, lat] of targets) {
    const lon = east - 360 * Math.round((east - pose.lon_deg) / 360);
    ground.strokeRect(lon - side / 2, lat - side / 2, side, side);
  }
}

/** @param {FlatView} view @param {number} pixelRatio @param {number} time_s */
function paintGround(view, pixelRatio, time_s) {
  const [width, height] = [view.width, view.height].map((side) => Math.ceil(side * pixelRatio));
  const wanted = JSON.stringify([view.pose, width, height]);
  if (drawnFor !== wanted) {
    for (const { canvas } of [pen, ground]) Object.assign(canvas, { width, height });
    Object.assign(ground, { fillStyle: colour("space") }).fillRect(0, 0, width, height);
    inDegrees(ground, view, pixelRatio);
    drawGround(ground, view, { land, heat, colour });
    drawTargets(view);
    drawnFor = wanted;
  }
  pen.reset();
  pen.drawImage(ground.canvas, 0, 0);
  inDegrees(pen, view, pixelRatio);
  // A heat map's colours must match its legend, so the night does not dim them.
  if (heat) return;
  const night = circle(subpoint(sunDirection(time_s).map((part) => -part)), Math.PI / 2);
  Object.assign(pen, { globalCompositeOperation: "multiply", fillStyle: colour("night") });
  pen.fill(pathOf([night.area]));
  pen.globalCompositeOperation = "source-over";
}

/** @param {Path2D} path @param {string} name @param {number} width in degrees @param {number[]} dashes */
function stroke(path, name, width, dashes = []) {
  pen.setLineDash(dashes.map((dash) => dash * width));
  if (heat)
    Object.assign(pen, { strokeStyle: colour("space"), lineWidth: 2.2 * width }).stroke(path);
  Object.assign(pen, { strokeStyle: colour(name), lineWidth: width }).stroke(path);
}

/**
 * @param {import("../painter/painter.js").Layers} layers @param {FlatView} view
 * @param {(index: number) => import("../motion.js").Point | null} locate
 */
function paintFleet({ frame, groups, marked, gateways }, view, locate) {
  const pixel = 1 / view.pixelsPerDegree;
  const mask = (frame.footprints?.mask_deg ?? 0) * RADIANS;
  const footprints = [...(frame.footprints?.indices ?? [])].flatMap((index) => {
    const point = locate(index);
    // The angle at the Earth's centre from which a satellite stands at the mask's elevation.
    return point
      ? circle(subpoint(point), Math.acos(Math.cos(mask) / Math.hypot(...point)) - mask)
      : [];
  });
  pen.fillStyle = colour("ink", heat ? 0 : 0.1);
  for (const { area } of footprints) pen.fill(pathOf([area]));
  stroke(pathOf(footprints.map(({ edge }) => edge)), "ink", 0.7 * pixel);
  stroke(behind, "ink", pixel, [2, 3]);
  stroke(ahead, "ink", 1.1 * pixel);

  const pairs = frame.links ?? [];
  const links = [];
  for (let at = 0; at < pairs.length; at += 2) {
    const [site, point] = [gateways[pairs[at]], locate(pairs[at + 1])];
    const isUp = site && point && site[0] * point[0] + site[1] * point[1] + site[2] * point[2] > 1;
    if (isUp) links.push(groundLine([...site, ...point]));
  }
  stroke(pathOf(links), "link", 1.2 * pixel);

  // Dots shrink as they crowd, so that a large fleet never hides the map.
  const radius =
    pixel * Math.max(0.25, Math.min(2.2, 30 / Math.sqrt(groups.length) / pixel ** 0.8));
  const [down, bold] = [new Set(frame.down), new Set(marked)];
  const [dots, crosses] = [Array.from({ length: 9 }, () => new Path2D()), new Path2D()];
  for (let index = 0; index < groups.length; index++) {
    const point = locate(index);
    if (!point) continue;
    const [east, lat] = subpoint(point);
    const lon = east - 360 * Math.round((east - view.pose.lon_deg) / 360);
    const size = bold.has(index) || down.has(index) ? radius + 1.5 * pixel : radius;
    const path = dots[bold.has(index) ? 8 : groups[index] % 8];
    if (down.has(index)) {
      for (const side of [-size, size]) {
        crosses.moveTo(lon - size, lat - side);
        crosses.lineTo(lon + size, lat + side);
      }
    } else if (size < 1.2 * pixel) path.rect(lon - size, lat - size, 2 * size, 2 * size);
    else {
      path.moveTo(lon + size, lat);
      path.arc(lon, lat, size, 0, 2 * Math.PI);
    }
  }
  dots.forEach((path, series) => {
    pen.fillStyle = series < 8 ? colour("series", 1, series) : colour("accent");
    pen.fill(path);
  });
  stroke(crosses, "danger", 1.4 * pixel);
}

/** @type {Record<string, (body: any) => unknown>} */
const painter = {
  start({ canvas, theme: first, landUrl }) {
    [pen, theme] = [penOf(canvas), first];
    fetch(landUrl)
      .then(async (answer) => {
        land = new Path2D(await answer.text());
        groundChanged();
      })
      .catch((error) => console.warn("The map did not load.", error));
    // Its frames take the processor whether there is a GPU or not.
    return { isSoftware: true };
  },

  setTheme(fresh) {
    theme = fresh;
    groundChanged();
  },

  /** @param {import("../painter/painter.js").Layers} fresh */
  setLayers(fresh) {
    layers = fresh;
    behind = pathOf(fresh.frame.tracks?.behind.map(groundLine) ?? []);
    ahead = pathOf(fresh.frame.tracks?.ahead.map(groundLine) ?? []);
  },

  /** @param {Float32Array} fresh */
  setTargets(fresh) {
    targets = Array.from({ length: fresh.length / 3 }, (_, at) =>
      subpoint([...fresh.subarray(3 * at, 3 * at + 3)]),
    );
    groundChanged();
  },

  setOverlay(overlay) {
    const { pixels, rows, columns } = overlay.heat ?? {};
    heat = pixels ? new OffscreenCanvas(columns, rows) : null;
    if (heat) penOf(heat).putImageData(new ImageData(new Uint8ClampedArray(pixels), columns), 0, 0);
    paths = pathOf(overlay.paths.map(groundLine));
    groundChanged();
  },

  /** @param {import("../painter/painter.js").Moment} moment */
  paint({ view: given, pixelRatio, time_s, elapsed }) {
    const [view, angle] = [FlatView.like(given), siderealAngle(time_s)];
    paintGround(view, pixelRatio, time_s);
    stroke(paths, "accent", 2 / view.pixelsPerDegree);
    if (!layers || elapsed === null) return;
    const { states } = layers.frame;
    paintFleet(layers, view, (index) => {
      const point = coast(states, index, elapsed);
      return point && temeToEarthFixed(point, angle);
    });
  },
};

const channel = openChannel(globalThis, (name, body) => painter[name](body));
