// Plays the clock that Python set, and shows it beside the time that the globe displays.
import { byId, within } from "./dom.js";
import { followWheel } from "./plan-view.js";
import { localTime } from "./zone.js";

const TICK_MS = 100;
const AXIS_PX = 11;

/** @typedef {ReturnType<typeof createClock>} Clock */

/** @param {import("./dom.js").Act} act */
export function createClock(act) {
  const started_s = Date.now() / 1000;
  /** @type {{time_s: number, wall_s: number, playing: boolean, rate: number, display_s?: number}} */
  let state = { time_s: started_s, wall_s: started_s, playing: true, rate: 1 };
  /** @type {HTMLInputElement} */
  const field = byId("time");
  /** @type {HTMLSelectElement} */
  const rate = byId("rate");
  const play = byId("play");
  const zone = byId("zone");

  const now = () =>
    state.time_s + (state.playing ? (Date.now() / 1000 - state.wall_s) * state.rate : 0);

  /** @param {string} tool @param {object} args */
  const call = (tool, args) => act("do", { tool, arguments: args });
  const toggle = () => call("play_clock", { playing: !state.playing });

  /** @param {Element | null} lanes */
  const spanOf = (lanes) =>
    ["data-start", "data-end"].map((name) => Number(lanes?.getAttribute(name)));

  function show() {
    if (byId("console").hidden) return;
    const { text, label } = localTime(now());
    if (zone.textContent !== label) {
      zone.textContent = label;
      field.ariaLabel = `Clock, ${label}. Type a time, or +6h`;
    }
    if (document.activeElement !== field && field.value !== text) field.value = text;
    place(byId("cursor"), now());
    place(byId("display-cursor"), state.display_s ?? Number.NaN);
  }

  /** @param {HTMLElement} cursor @param {number} time_s */
  function place(cursor, time_s) {
    const lanes = document.querySelector("#timeline .lanes");
    const [start_s, end_s] = spanOf(lanes);
    const share = (time_s - start_s) / (end_s - start_s);
    // Setting `hidden` again would have the browser draw a frame at every tick.
    cursor.toggleAttribute("hidden", !(share >= 0 && share <= 1));
    if (!lanes || cursor.hidden) return;
    const { left, width, height } = lanes.getBoundingClientRect();
    // A plan's lanes scroll in a pane, below tools of any height.
    const pane = (lanes.closest(".plan-lanes") ?? lanes).getBoundingClientRect();
    const origin = byId("timeline").getBoundingClientRect();
    const above = lanes.closest(".plan") ? 0 : AXIS_PX;
    const [x, y] = [left - origin.left + share * width, pane.top - origin.top + above];
    cursor.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
    cursor.style.height = `${Math.min(height, pane.height) - above}px`;
  }
  setInterval(show, TICK_MS);
  followWheel(byId("timeline"), act);

  play.addEventListener("click", toggle);
  rate.addEventListener("change", () => call("play_clock", { rate: Number(rate.value) }));
  field.addEventListener("change", async () => {
    await call("set_clock", { time: field.value });
    play.focus();
  });
  async function goToPresent() {
    await call("set_clock", { time: new Date().toISOString() });
    await call("play_clock", { rate: 1 });
  }
  byId("present").addEventListener("click", goToPresent);
  byId("timeline").addEventListener("click", (event) => {
    const lanes = within(event, ".lanes");
    if (!lanes || within(event, "[data-action]")) return;
    const [start_s, end_s] = spanOf(lanes);
    const { left, width } = lanes.getBoundingClientRect();
    act("show_time", { time_s: start_s + ((event.clientX - left) / width) * (end_s - start_s) });
  });

  return {
    now,
    goToPresent,
    /** The time that the globe displays. */
    shown: () => state.display_s ?? now(),
    toggle,
    /** @param {string} offset such as "+10m" */
    step: (offset) => call("set_clock", { time: offset }),
    /** @param {typeof state} fresh */
    set(fresh) {
      state = fresh;
      play.textContent = state.playing ? "❚❚" : "▶";
      play.ariaLabel = state.playing ? "Pause" : "Play";
      if (![...rate.options].some(({ value }) => Number(value) === state.rate)) {
        rate.add(new Option(`${state.rate}×`, `${state.rate}`));
      }
      rate.value = `${state.rate}`;
      show();
    },
  };
}
