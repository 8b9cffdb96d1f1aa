// Moves the camera: drag, pinch, wheel, keys and flights.
import { wrapLongitude } from "./view.js";

/** @typedef {import("./view.js").Pose} Pose */

const DRAG_THRESHOLD_PX = 4;
const KEY_STEP_PX = 40;
const SETTLE_MS = 250;
const FLIGHT_MS = 700;

/**
 * @param {HTMLElement} element
 * @param {import("./view.js").View} view
 * @param {{onMove(): void, onSettle(pose: Pose): void}} listeners a flight does not settle
 */
export function createControls(element, view, { onMove, onSettle }) {
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();
  let dragged = false;
  let settling = 0;
  /** @type {{from: Pose, to: Pose, start: number} | null} */
  let flight = null;

  /** @param {number} right @param {number} down in pixels @param {number} zoom */
  function nudge(right, down, zoom = 1) {
    flight = null;
    view.moveTo(view.dragged(right, down, zoom));
    onMove();
    settleSoon();
  }

  function settleSoon() {
    clearTimeout(settling);
    settling = window.setTimeout(() => pointers.size || onSettle(view.pose), SETTLE_MS);
  }

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    if (pointers.size === 0) dragged = false;
    pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  });

  element.addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y }) => {
    const last = pointers.get(pointerId);
    if (!last || (!dragged && Math.hypot(x - last.x, y - last.y) < DRAG_THRESHOLD_PX)) return;
    // Capturing any earlier would take a plain click away from the gateway under it.
    element.setPointerCapture(pointerId);
    dragged = true;
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    const gap = (/** @type {{x: number, y: number}} */ from) =>
      other ? Math.max(1, Math.hypot(from.x - other.x, from.y - other.y)) : 1;
    nudge((x - last.x) / pointers.size, (y - last.y) / pointers.size, gap(last) / gap({ x, y }));
    pointers.set(pointerId, { x, y });
  });

  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    window.addEventListener(type, ({ pointerId }) => {
      if (pointers.delete(pointerId) && dragged) settleSoon();
    });
  }

  element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      nudge(0, 0, Math.exp(Math.max(-0.5, Math.min(0.5, pixels * 0.0015))));
    },
    { passive: false },
  );

  /** @type {Record<string, [number, number, number]>} */
  const keys = {
    ArrowLeft: [KEY_STEP_PX, 0, 1],
    ArrowRight: [-KEY_STEP_PX, 0, 1],
    ArrowUp: [0, KEY_STEP_PX, 1],
    ArrowDown: [0, -KEY_STEP_PX, 1],
    "+": [0, 0, 0.8],
    "=": [0, 0, 0.8],
    "-": [0, 0, 1.25],
  };
  element.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    nudge(...keys[event.key]);
  });

  return {
    /** Whether the press that is going on, or the last one, moved the camera. */
    dragged: () => dragged,

    /** @param {Pose} to */
    flyTo(to) {
      if (pointers.size && dragged) return;
      const { lat_deg, lon_deg, altitude_km } = view.pose;
      const away = Math.hypot(
        to.lat_deg - lat_deg,
        to.lon_deg - lon_deg,
        to.altitude_km - altitude_km,
      );
      const instant = away < 1e-6 || matchMedia("(prefers-reduced-motion: reduce)").matches;
      flight = { from: view.pose, to, start: instant ? -Infinity : performance.now() };
    },

    /** Moves the camera on along its flight. Call it once a frame. */
    advance() {
      if (!flight) return;
      const { from, to, start } = flight;
      const done = Math.min(1, (performance.now() - start) / FLIGHT_MS);
      const eased = done * done * (3 - 2 * done);
      view.moveTo({
        lat_deg: from.lat_deg + eased * (to.lat_deg - from.lat_deg),
        lon_deg: from.lon_deg + eased * wrapLongitude(to.lon_deg - from.lon_deg),
        altitude_km: from.altitude_km * (Math.max(1, to.altitude_km) / from.altitude_km) ** eased,
      });
      if (done === 1) flight = null;
      onMove();
    },
  };
}
