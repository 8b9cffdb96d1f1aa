// Plays the samples of the pass view, which Python made, by the clock.
import { within } from "./dom.js";
import { localTime } from "./zone.js";

const LIGHT_KM_S = 299_792.458;
const PLOT_RADIUS = 100;
/** How long a look along the pass outlasts the last touch of the slider. */
const LOOK_MS = 4000;

/** @typedef {{start_s: number, end_s: number, values: Record<string, number[]>}} Series */

/** Interpolates each of the values, within the series' span. @param {Series} series @param {number} time_s */
function valuesAt({ start_s, end_s, values }, time_s) {
  const share = Math.min(Math.max((time_s - start_s) / (end_s - start_s), 0), 1);
  const entries = Object.entries(values).map(([name, samples]) => {
    const at = share * (samples.length - 1);
    const before = Math.min(Math.floor(at), samples.length - 2);
    return [name, samples[before] + (samples[before + 1] - samples[before]) * (at - before)];
  });
  return /** @type {Record<string, number>} */ (Object.fromEntries(entries));
}

/** @param {number} seconds */
function duration(seconds) {
  const whole = Math.ceil(seconds);
  const days = Math.floor(whole / 86_400);
  const time = new Date(whole * 1000).toISOString().slice(whole < 3600 ? 14 : 11, 19);
  return days ? `${days} d ${time}` : time;
}

/** @param {Element | null} element @param {string} text */
function write(element, text) {
  if (element && element.textContent !== text) element.textContent = text;
}

/** @param {Element | null} mark @param {number} azimuth_deg @param {number} elevation_deg @param {boolean} isShown */
function place(mark, azimuth_deg, elevation_deg, isShown) {
  const radius = PLOT_RADIUS * (1 - elevation_deg / 90);
  const azimuth = (azimuth_deg * Math.PI) / 180;
  const [x, y] = [radius * Math.sin(azimuth), -radius * Math.cos(azimuth)];
  mark?.setAttribute("transform", `translate(${x.toFixed(2)} ${y.toFixed(2)})`);
  mark?.setAttribute("visibility", isShown ? "visible" : "hidden");
}

/** @param {import("./dom.js").Act} act @param {import("./clock.js").Clock} clock */
export function watchSky(act, clock) {
  let source = "";
  /** @type {{pass: Series, sun: Series, sets: boolean}} */
  let samples;
  let lookedMs = -Infinity;
  let refreshedMs = -Infinity;
  let frame = 0;

  /** @param {HTMLElement} view */
  function draw(view) {
    if (view.dataset.samples !== source) {
      source = view.dataset.samples ?? "";
      samples = JSON.parse(source);
      lookedMs = -Infinity;
    }
    const { pass, sun, sets } = samples;
    const now_s = clock.now();
    const slider = /** @type {HTMLInputElement} */ (view.querySelector(".scrub input"));
    const isUp = pass.start_s <= now_s && now_s <= pass.end_s;
    // Outside the pass nothing moves, so there the slider stays where it was left.
    const isLooking = isUp ? performance.now() - lookedMs < LOOK_MS : lookedMs > -Infinity;
    const length_s = pass.end_s - pass.start_s;
    if (!isLooking) slider.value = `${(1000 * (now_s - pass.start_s)) / length_s}`;
    const shown_s = isLooking ? pass.start_s + (length_s * Number(slider.value)) / 1000 : now_s;
    const look = valuesAt(pass, shown_s);
    const { sunAzimuth, sunElevation } = isLooking || isUp ? look : valuesAt(sun, now_s);
    place(view.querySelector("[data-mark=sun]"), sunAzimuth, sunElevation, sunElevation > -1);
    const satellite = view.querySelector("[data-mark=satellite]");
    place(satellite, look.azimuth, look.elevation, isUp || isLooking);

    const isAhead = now_s < pass.start_s;
    const [now, shown] = [localTime(now_s), localTime(shown_s)];
    const whileUp = sets ? `Sets in ${duration(Math.abs(pass.end_s - now_s))}` : "In view";
    const whileDown = isAhead
      ? `Rises in ${duration(pass.start_s - now_s)}`
      : `Set ${duration(Math.abs(now_s - pass.end_s))} ago`;
    const edge = isAhead ? "At rise" : "At set";
    const readings = {
      countdown: isUp ? whileUp : whileDown,
      clock: `${now.text} ${now.label}`,
      moment: isLooking ? `At ${shown.text.slice(11)} ${shown.label}` : isUp ? "Now" : edge,
      azimuth: `${(((look.azimuth % 360) + 360) % 360).toFixed(1)}°`,
      elevation: `${look.elevation.toFixed(1)}°`,
      range: `${Math.round(look.range).toLocaleString("en")} km`,
      rotator: `${look.rotatorAzimuth?.toFixed(1)}°, ${look.rotatorElevation?.toFixed(1)}°`,
    };
    for (const [name, text] of Object.entries(readings)) {
      write(view.querySelector(`[data-reading=${name}]`), text);
    }
    const receivedShare = 1 - look.rate / LIGHT_KM_S;
    for (const cell of view.querySelectorAll("td")) {
      const { downGhz, upGhz } = cell.dataset;
      const ghz = downGhz ? Number(downGhz) * receivedShare : Number(upGhz) / receivedShare;
      if (ghz) write(cell, (1000 * ghz).toFixed(4));
    }
    const isPresent = Math.abs(now_s - Date.now() / 1000) < 2;
    view.querySelector("[data-present]")?.toggleAttribute("hidden", isPresent);

    const isOver = "followsPasses" in view.dataset && now_s > pass.end_s;
    if ((isOver || now_s > sun.end_s) && performance.now() - refreshedMs > 2000) {
      refreshedMs = performance.now();
      act("refresh_sky", {});
    }
  }

  function play() {
    cancelAnimationFrame(frame);
    if (!/^#\/(sky|pass)\//.test(location.hash)) return;
    const view = document.getElementById("sky");
    if (view) draw(view);
    frame = requestAnimationFrame(play);
  }
  addEventListener("hashchange", play);
  play();
  document.addEventListener("input", (event) => {
    if (within(event, "#sky .scrub")) lookedMs = performance.now();
  });
  document.addEventListener("click", (event) => {
    if (within(event, "#sky [data-present]")) clock.goToPresent();
  });
}

/** Asks the browser where the device is, and gives null if it may not or cannot say. */
export const devicePosition = () =>
  new Promise((resolve) =>
    navigator.geolocation.getCurrentPosition(
      ({ coords: { latitude, longitude } }) => resolve({ latitude, longitude }),
      () => resolve(null),
      { timeout: 20_000 },
    ),
  );
