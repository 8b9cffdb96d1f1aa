// The canvas, the worker that paints it, and when it is worth painting.
import { openChannel } from "../channel.js";
import { siteFiles, siteUrl } from "../site.js";

const FASTEST_KM_S = 8;

/**
 * Without a GPU, every frame takes the processor from Python. So frames are fewer and coarser.
 * `step_px` is the least motion that is worth a frame; `rest_ms` is the pause after an idle one.
 */
const BUDGETS = {
  hardware: { pixelRatio: 2, step_px: 0.1, interval_ms: 0, rest_ms: 0 },
  software: { pixelRatio: 1, step_px: 0.7, interval_ms: 100, rest_ms: 50 },
};

/**
 * @param {import("./view.js").View} view
 * @param {import("./theme.js").Theme} theme
 * @returns null if the globe has no WebGL
 */
export async function createSurface(view, theme) {
  let stale = true;
  const invalidate = () => {
    stale = true;
  };
  const canvas = document.createElement("canvas");
  const worker = new Worker(siteUrl(view.isFlat ? siteFiles.mapWorker : siteFiles.globeWorker), {
    type: "module",
  });
  const painter = openChannel(worker, invalidate, (body) => (body?.canvas ? [body.canvas] : []));
  worker.addEventListener("error", () => painter.close(new Error("The globe's worker failed.")));
  const started = await painter.call("start", {
    canvas: canvas.transferControlToOffscreen(),
    theme,
    landUrl: siteUrl(siteFiles.land),
  });
  if (!started) {
    worker.terminate();
    return null;
  }
  const budget = started.isSoftware ? BUDGETS.software : BUDGETS.hardware;
  let painted = { time_s: Number.NaN, at_ms: -Infinity };
  let isPainting = false;
  let [timer, request] = [0, 0];

  return {
    canvas,
    /** Asks for a frame, because something other than the clock has changed. */
    invalidate,
    /** Calls a method of painter/painter.js. */
    tell: painter.tell,

    /** @param {() => void} next @param {boolean} idle */
    schedule(next, idle) {
      if (idle && budget.rest_ms && !document.hidden)
        // An animation frame would have the processor compose the page, though nothing has moved.
        timer = window.setTimeout(next, budget.rest_ms);
      else request = requestAnimationFrame(next);
    },

    unschedule() {
      clearTimeout(timer);
      cancelAnimationFrame(request);
    },

    /** @param {number} time_s @param {boolean} steering whether the camera has moved */
    due(time_s, steering) {
      if (isPainting) return false;
      if (steering) return true;
      if (performance.now() - painted.at_ms < budget.interval_ms) return false;
      const moved_px = (Math.abs(time_s - painted.time_s) * FASTEST_KM_S) / view.kmPerPixel;
      return stale || moved_px >= budget.step_px;
    },

    /** @param {Omit<import("./painter/painter.js").Moment, "pixelRatio">} moment */
    async paint(moment) {
      [isPainting, stale] = [true, false];
      const pixelRatio = Math.min(devicePixelRatio, budget.pixelRatio);
      await painter.call("paint", { ...moment, pixelRatio });
      painted = { time_s: moment.time_s, at_ms: performance.now() };
      isPainting = false;
    },
  };
}
