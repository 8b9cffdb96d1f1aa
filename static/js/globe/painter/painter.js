// The globe's layers, on a WebGL canvas.
import { PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { onGround, RADIANS, siderealAngle, sunDirection } from "../motion.js";
import { View } from "../view.js";
import { createEarth } from "./earth.js";
import { drawLand, widthFor } from "./land.js";
import { createLines, linkSegments, polylineSegments } from "./lines.js";
import { createSatellites } from "./satellites.js";
import { createTargets } from "./targets.js";
import { createUniforms } from "./uniforms.js";

/** Without a GPU, the map is this coarse while the camera moves, and sharp again once it rests. */
const MOVING_DETAIL = 0.4;

/**
 * @typedef {import("../motion.js").Point} Point
 *
 * @typedef {object} Layers
 * @property {import("../index.js").Frame} frame with scaled states
 * @property {Uint16Array} groups
 * @property {number[]} marked indices of satellites
 * @property {Point[]} gateways
 *
 * @typedef {object} Moment
 * @property {{pose: import("../view.js").Pose, width: number, height: number}} view
 * @property {number} pixelRatio
 * @property {number} time_s
 * @property {number | null} elapsed since the frame, scaled; null hides all that it moves
 */

/**
 * @param {{canvas: OffscreenCanvas, theme: import("../theme.js").Theme, landUrl: string}} start
 * @param {() => void} onStale the picture has changed, though the page changed nothing
 * @returns null without WebGL
 */
export function createPainter({ canvas, theme, landUrl }, onStale) {
  const context = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
  if (!context) return null;
  const renderer = new WebGLRenderer({ canvas, context });
  renderer.autoClear = renderer.sortObjects = false;
  const about = context.getExtension("WEBGL_debug_renderer_info");
  const maker = context.getParameter(about?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER);

  const uniforms = createUniforms(theme);
  const earth = createEarth(uniforms);
  const paths = createLines(uniforms, { kind: "earthFixed", colour: "accent", width: 2 });
  const links = createLines(uniforms, { kind: "link", colour: "link", width: 1.2 });
  const orbits = createLines(uniforms, { kind: "teme", colour: "accent", width: 1.4 });
  const satellites = createSatellites(uniforms);
  const targets = createTargets(uniforms);
  const scene = new Scene();
  for (const { object } of [earth, targets, links, satellites, orbits, paths]) {
    object.frustumCulled = false;
    scene.add(object);
  }
  const camera = new PerspectiveCamera(1, 1, 0.005, 1000);
  camera.up.set(0, 0, 1);
  const isSoftware = /swiftshader|llvmpipe|software|basic render/i.test(maker);
  /** The view that the map was traced for, and whether in full. */
  let [traced, isSharp] = ["", true];

  function mapChanged() {
    traced = "";
    onStale();
  }
  canvas.addEventListener("webglcontextrestored", mapChanged);

  let [landWidth, land] = [0, Promise.resolve()];
  /** @param {number} width */
  function sharpenLand(width) {
    if (width <= landWidth) return;
    landWidth = width;
    land = land
      .then(() => drawLand(landUrl, width))
      .then(earth.setLand)
      .then(mapChanged, (error) => console.warn("The map did not load.", error));
  }

  /** @param {View} view @param {number} pixelRatio */
  function aim(view, pixelRatio) {
    const [width, height] = [view.width, view.height].map((side) => Math.ceil(side * pixelRatio));
    if (canvas.width !== width || canvas.height !== height) renderer.setSize(width, height, false);
    uniforms.screen.value = [width, height];
    uniforms.pixelRatio.value = pixelRatio;
    camera.aspect = view.width / view.height;
    camera.fov = (2 * Math.atan(view.height / 2 / view.focalPixels)) / RADIANS;
    camera.updateProjectionMatrix();
    camera.position.fromArray(onGround(view.pose)).multiplyScalar(view.distance);
    camera.lookAt(0, 0, 0);
  }

  return {
    isSoftware,

    /** @param {import("../theme.js").Theme} fresh */
    setTheme(fresh) {
      for (const [name, value] of Object.entries(fresh)) uniforms[name].value = value;
      mapChanged();
    },

    setTargets: targets.set,

    /** @param {Layers} layers */
    setLayers({ frame, groups, marked, gateways }) {
      satellites.set(frame.states, groups, marked, frame.down ?? []);
      const pairs = frame.links ?? new Int32Array();
      const opacity = Math.max(0.2, Math.min(0.85, 10 / Math.sqrt(pairs.length)));
      links.set(linkSegments(pairs, gateways, frame.states), opacity);
      orbits.set(polylineSegments(frame.orbits ?? []), 0.9);
    },

    /** @param {{heat: Parameters<typeof earth.setHeat>[0], paths: Float32Array[]}} overlay */
    setOverlay(overlay) {
      earth.setHeat(overlay.heat);
      paths.set(polylineSegments(overlay.paths), 1);
      mapChanged();
    },

    /** @param {Moment} moment */
    paint(moment) {
      const { pixelRatio, time_s, elapsed } = moment;
      const [view, angle] = [View.like(moment.view), siderealAngle(time_s)];
      const wanted = JSON.stringify([moment.view, pixelRatio]);
      if (traced !== wanted || !isSharp) {
        isSharp = !isSoftware || traced === wanted || !traced;
        aim(view, pixelRatio);
        sharpenLand(widthFor(view.kmPerPixel / pixelRatio));
        earth.traceMap(renderer, camera, isSharp ? 1 : MOVING_DETAIL);
        traced = wanted;
        if (!isSharp) onStale();
      }
      uniforms.elapsed.value = elapsed ?? 0;
      uniforms.spin.value = [Math.cos(angle), Math.sin(angle)];
      uniforms.sun.value = sunDirection(time_s);
      for (const { object } of [satellites, links, orbits]) object.visible = elapsed !== null;
      satellites.fitTo(view.kmPerPixel);
      context.clearColor(.../** @type {Point} */ (uniforms.space.value), 1);
      renderer.clear(true, false, false);
      renderer.render(scene, camera);
    },
  };
}
