// The globe, or the flat map. Python sends frames; between them it plays on by itself.
import { createControls } from "./controls.js";
import { heatPixels } from "./heat.js";
import { createLabels } from "./labels.js";
import {
  coast,
  onGround,
  scaledStates,
  siderealAngle,
  TIME_UNIT_S,
  temeToEarthFixed,
} from "./motion.js";
import { watchPointer } from "./pointing.js";
import { createSurface } from "./surface.js";
import { readTheme } from "./theme.js";
import { View } from "./view.js";

/**
 * @typedef {object} Frame
 * @property {number} time_s
 * @property {Float32Array} states x, y, z, vx, vy, vz in TEME, km and km/s; NaN hides a satellite
 * @property {Int32Array} [links] pairs of a gateway's index and a satellite's
 * @property {Int32Array} [down] indices of satellites
 * @property {Float32Array[]} [orbits] polylines in TEME, km
 * @property {{behind: Float32Array[], ahead: Float32Array[]}} [tracks] Earth-fixed, for the flat map
 * @property {{indices: Int32Array, mask_deg: number}} [footprints] likewise
 *
 * @typedef {object} Overlay
 * @property {import("./heat.js").Heat} [heat]
 * @property {Float32Array[]} [paths] Earth-fixed polylines, km
 * @property {import("./labels.js").Place[]} [places]
 *
 * @typedef {NonNullable<Awaited<ReturnType<typeof createGlobe>>>} Globe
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
 * @param {boolean} [options.isFlat] the flat map, which needs no WebGL
 * @returns null without WebGL
 */
export async function createGlobe(element, { now, onPick, onCamera, describe, isFlat }) {
  const Camera = isFlat ? (await import("./flat/view.js")).FlatView : View;
  const view = new Camera();
  const surface = await createSurface(view, readTheme(element));
  if (!surface) return null;
  const { invalidate, tell } = surface;
  const { root, labelLayer } = mount(element, surface.canvas, view.isFlat);

  const labels = createLabels(labelLayer);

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
  /** What is on the canvas, which labels and picks must agree with. */
  let shown = { view, states: frame.states, elapsed: 0, angle: 0 };
  const changed = { camera: true, labels: true, layers: true };

  /** Where a satellite was last painted, Earth-fixed. @param {number | undefined} index */
  function locate(index) {
    const point = index === undefined ? null : coast(shown.states, index, shown.elapsed);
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
      const at = point && shown.view.toScreen(point);
      const distance = at ? Math.hypot(left + at.x - clientX, top + at.y - clientY) : Infinity;
      if (distance < least) [nearest, least] = [index, distance];
    }
    return nearest < 0 ? null : { kind: "satellite", id: fleet.ids[nearest] };
  }

  /** @param {number} time_s */
  const paint = async (time_s) => {
    if (changed.layers) {
      const marked = markedIds.flatMap((id) => indexOfId.get(id) ?? []);
      tell("setLayers", { frame, groups: fleet.groups, marked, gateways: gatewayPoints });
    }
    const movesLabels = changed.camera || labels.moving();
    changed.camera = changed.layers = false;
    // A new fleet waits for its first frame.
    const isCurrent =
      frame.states.length === 6 * fleet.ids.length &&
      Math.abs(time_s - frame.time_s) < LONGEST_COAST_S;
    const next = {
      view: Camera.like(view),
      states: isCurrent ? frame.states : new Float32Array(),
      elapsed: (time_s - frame.time_s) / TIME_UNIT_S,
      angle: siderealAngle(time_s),
    };
    // Labels that followed the camera during the first frame would jump back when it arrives.
    if (shown.view === view) shown = { ...shown, view: next.view };
    await surface.paint({ view: next.view, time_s, elapsed: isCurrent ? next.elapsed : null });
    shown = next;
    if (movesLabels) arrangeLabels();
  };

  function arrangeLabels() {
    labels.arrange(shown.view, (id) => locate(indexOfId.get(id)));
    changed.labels = false;
  }

  const animate = () => {
    controls.advance();
    const time_s = now();
    surface.schedule(animate, !changed.camera);
    if (surface.due(time_s, changed.camera)) paint(time_s);
    if (labels.followClock(time_s) || changed.labels) arrangeLabels();
  };

  /** @param {(keyof typeof changed)[]} parts */
  function redraw(...parts) {
    for (const part of parts) changed[part] = true;
    invalidate();
  }

  const refreshTheme = () => tell("setTheme", readTheme(root));

  const controls = createControls(root, view, {
    onMove: () => redraw("camera"),
    onSettle: onCamera,
  });
  watchPointer(root, { subjectAt, dragged: controls.dragged, onPick, describe });
  new ResizeObserver(() => {
    if (!root.clientWidth || !root.clientHeight) return;
    [view.width, view.height] = [root.clientWidth, root.clientHeight];
    redraw("camera");
  }).observe(root);
  new IntersectionObserver((entries) => {
    surface.unschedule();
    if (entries.at(-1)?.isIntersecting) animate();
  }).observe(root);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refreshTheme);

  return {
    /** The view's element. While it is out of the page, nothing is painted. */
    root,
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

    /** @param {Float32Array} targets x, y and z of each, Earth-fixed, in km */
    setTargets(targets) {
      tell("setTargets", targets);
      redraw();
    },

    /** @param {Frame} fresh */
    setFrame(fresh) {
      frame = { ...fresh, states: scaledStates(fresh.states) };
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
      const heat = overlay?.heat ? heatPixels(overlay.heat) : null;
      tell("setOverlay", { heat, paths: overlay?.paths ?? [] });
      labels.setPlaces(overlay?.places ?? []);
      redraw("labels");
    },
  };
}

/** @param {HTMLElement} element @param {HTMLCanvasElement} canvas @param {boolean} isFlat */
function mount(element, canvas, isFlat) {
  const [root, labelLayer] = ["globe-view", "globe-labels"].map((className) =>
    Object.assign(document.createElement("div"), { className }),
  );
  root.tabIndex = 0;
  root.role = "application";
  root.ariaLabel = `${isFlat ? "Flat map" : "Globe"}. Arrow keys turn it; plus and minus zoom.`;
  root.append(canvas, labelLayer);
  element.prepend(root);
  return { root, labelLayer };
}
