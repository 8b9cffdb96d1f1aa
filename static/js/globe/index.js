// The globe. Python sends frames; between them the globe plays on by itself.
import { Scene } from "three";
import { createControls } from "./controls.js";
import { createEarth } from "./earth.js";
import { heatPixels, showLegend } from "./heat.js";
import { createLabels } from "./labels.js";
import { createLines, linkSegments, polylineSegments } from "./lines.js";
import {
  coast,
  onGround,
  scaledStates,
  siderealAngle,
  sunDirection,
  TIME_UNIT_S,
  temeToEarthFixed,
} from "./motion.js";
import { watchPointer } from "./pointing.js";
import { createSatellites } from "./satellites.js";
import { createSurface } from "./surface.js";
import { createUniforms, readTheme } from "./uniforms.js";
import { View } from "./view.js";

/**
 * @typedef {object} Frame
 * @property {number} time_s
 * @property {Float32Array} states x, y, z, vx, vy, vz in TEME, km and km/s; NaN hides a satellite
 * @property {Int32Array} [links] pairs of a gateway's index and a satellite's
 * @property {Int32Array} [down] indices of satellites
 * @property {Float32Array[]} [orbits] polylines in TEME, km
 *
 * @typedef {object} Overlay
 * @property {import("./heat.js").Heat} [heat]
 * @property {Float32Array[]} [paths] Earth-fixed polylines, km
 * @property {import("./labels.js").Place[]} [places]
 *
 * @typedef {NonNullable<ReturnType<typeof createGlobe>>} Globe
 */

const PICK_RADIUS_PX = 10;
/** Further than this from a frame, two-body motion would show satellites where they are not. */
const LONGEST_COAST_S = 3 * 3600;

/**
 * @param {HTMLElement} element which must have a size of its own
 * @param {object} options
 * @param {() => number} options.now the scene's time, in Unix seconds
 * @param {(kind: "satellite" | "gateway", id: any, event: MouseEvent) => void} options.onPick
 * @param {(pose: import("./view.js").Pose) => void} options.onCamera the user has ended a move
 * @param {(kind: "satellite" | "gateway", id: any) => Promise<string | null>} options.describe
 * @returns null without WebGL
 */
export function createGlobe(element, { now, onPick, onCamera, describe }) {
  const view = new View();
  const surface = createSurface(view);
  if (!surface) return null;
  const { invalidate } = surface;
  const { root, labelLayer, legend } = mount(element, surface.canvas);

  const uniforms = createUniforms();
  const earth = createEarth(uniforms);
  const paths = createLines(uniforms, { kind: "earthFixed", colour: "accent", width: 2 });
  const links = createLines(uniforms, { kind: "link", colour: "link", width: 1.2 });
  const orbits = createLines(uniforms, { kind: "teme", colour: "accent", width: 1.4 });
  const satellites = createSatellites(uniforms);
  const labels = createLabels(labelLayer, view);
  const scene = new Scene();
  for (const { object } of [earth, links, satellites, orbits, paths]) {
    object.frustumCulled = false;
    scene.add(object);
  }

  /** @type {{ids: Int32Array, groups: Uint16Array}} */
  let fleet = { ids: new Int32Array(), groups: new Uint16Array() };
  /** @type {Map<unknown, number>} */
  let indexOfId = new Map();
  /** @type {Frame} with scaled states */
  let frame = { time_s: 0, states: new Float32Array() };
  /** @type {import("./motion.js").Point[]} */
  let gatewayPoints = [];
  /** @type {unknown[]} */
  let markedIds = [];
  let shown = { elapsed: 0, angle: 0 };
  const changed = { camera: true, labels: true, layers: true };

  /** Where a satellite was last painted, Earth-fixed. @param {number | undefined} index */
  function locate(index) {
    if (index === undefined || !satellites.object.visible) return null;
    const point = coast(frame.states, index, shown.elapsed);
    return point && temeToEarthFixed(point, shown.angle);
  }

  /** @param {MouseEvent} event @returns {import("./pointing.js").Subject | null} */
  function subjectAt({ target, clientX, clientY }) {
    const gateway = labels.gatewayAt(target);
    if (gateway) return { kind: "gateway", id: gateway.id };
    const { left, top } = root.getBoundingClientRect();
    let [nearest, least] = [-1, PICK_RADIUS_PX];
    for (let index = 0; index < fleet.ids.length; index++) {
      const point = locate(index);
      const at = point && view.toScreen(point);
      const distance = at ? Math.hypot(left + at.x - clientX, top + at.y - clientY) : Infinity;
      if (distance < least) [nearest, least] = [index, distance];
    }
    return nearest < 0 ? null : { kind: "satellite", id: fleet.ids[nearest] };
  }

  function rebuildLayers() {
    const marked = markedIds.flatMap((id) => indexOfId.get(id) ?? []);
    satellites.set(frame.states, fleet.groups, marked, frame.down ?? []);
    const pairs = frame.links ?? new Int32Array();
    const opacity = Math.max(0.2, Math.min(0.85, 10 / Math.sqrt(pairs.length)));
    links.set(linkSegments(pairs, gatewayPoints, frame.states), opacity);
    orbits.set(polylineSegments(frame.orbits ?? []), 0.9);
  }

  /** @param {number} time_s */
  function showTime(time_s) {
    const elapsed_s = time_s - frame.time_s;
    shown = { elapsed: elapsed_s / TIME_UNIT_S, angle: siderealAngle(time_s) };
    uniforms.elapsed.value = shown.elapsed;
    uniforms.spin.value.set(Math.cos(shown.angle), Math.sin(shown.angle));
    uniforms.sun.value.fromArray(sunDirection(time_s));
    // A new fleet waits for its first frame.
    const current =
      frame.states.length === 6 * fleet.ids.length && Math.abs(elapsed_s) < LONGEST_COAST_S;
    for (const { object } of [satellites, links, orbits]) object.visible = current;
  }

  const animate = () => {
    controls.advance();
    const time_s = now();
    if (labels.followClock(time_s)) changed.labels = true;
    const due = surface.due(time_s, changed.camera);
    surface.schedule(animate, !changed.camera);
    if (due) {
      if (changed.layers) rebuildLayers();
      showTime(time_s);
      satellites.fitTo(view.kmPerPixel);
      surface.paint(scene, uniforms, time_s);
      changed.layers = false;
    }
    if (changed.camera || changed.labels || (due && labels.moving())) {
      labels.arrange((id) => locate(indexOfId.get(id)));
    }
    changed.camera = changed.labels = false;
  };

  /** @param {(keyof typeof changed)[]} parts */
  function redraw(...parts) {
    for (const part of parts) changed[part] = true;
    invalidate();
  }

  function refreshTheme() {
    readTheme(uniforms, root);
    redraw();
  }

  const controls = createControls(root, view, {
    onMove: () => redraw("camera"),
    onSettle: onCamera,
  });
  watchPointer(root, { subjectAt, dragged: controls.dragged, onPick, describe });
  new ResizeObserver(() => {
    view.resize(root.clientWidth || 1, root.clientHeight || 1);
    redraw("camera");
  }).observe(root);
  new IntersectionObserver((entries) => {
    surface.unschedule();
    if (entries.at(-1)?.isIntersecting) animate();
  }).observe(root);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refreshTheme);
  refreshTheme();
  earth.loadLand().then(invalidate, (error) => console.warn("The map did not load.", error));

  return {
    refreshTheme,
    flyTo: controls.flyTo,

    /** @param {typeof fleet} fresh `groups` index the series colours */
    setFleet(fresh) {
      fleet = fresh;
      indexOfId = new Map(Array.from(fresh.ids, (id, index) => [id, index]));
      redraw("layers");
    },

    /** @param {import("./labels.js").Gateway[]} gateways */
    setGateways(gateways) {
      gatewayPoints = gateways.map(onGround);
      labels.setGateways(gateways, now());
      redraw("layers", "labels");
    },

    /** @param {Frame} fresh */
    setFrame(fresh) {
      frame = { ...fresh, states: scaledStates(fresh.states) };
      shown.elapsed = (now() - frame.time_s) / TIME_UNIT_S;
      redraw("layers");
    },

    /** @param {import("./labels.js").Mark[]} marks the selected and pinned subjects */
    setMarks(marks) {
      markedIds = marks.filter(({ kind }) => kind === "satellite").map(({ id }) => id);
      labels.setMarks(marks);
      redraw("layers", "labels");
    },

    /** @param {Overlay | null} overlay */
    setOverlay(overlay) {
      earth.setHeat(overlay?.heat ? heatPixels(overlay.heat) : null);
      showLegend(legend, overlay?.heat);
      paths.set(polylineSegments(overlay?.paths ?? []), 1);
      labels.setPlaces(overlay?.places ?? []);
      redraw("labels");
    },
  };
}

/** @param {HTMLElement} element @param {HTMLCanvasElement} canvas */
function mount(element, canvas) {
  const [root, labelLayer, legend] = ["globe-view", "globe-labels", "globe-legend"].map(
    (className) => Object.assign(document.createElement("div"), { className }),
  );
  root.tabIndex = 0;
  root.role = "application";
  root.ariaLabel = "Globe. Arrow keys turn it; plus and minus zoom.";
  legend.hidden = true;
  root.append(canvas, labelLayer, legend);
  element.prepend(root);
  return { root, labelLayer, legend };
}
