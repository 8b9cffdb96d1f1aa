// The WebGL canvas, and when it is worth painting.
import { WebGLRenderer } from "three";

const FASTEST_KM_S = 8;

/**
 * Without a GPU, every frame takes the processor from Python. So frames are fewer and coarser.
 * `step_px` is the least motion that is worth a frame; `rest_ms` is the pause after an idle one.
 */
const BUDGETS = {
  hardware: { pixelRatio: 2, step_px: 0.1, interval_ms: 0, rest_ms: 0 },
  software: { pixelRatio: 1, step_px: 0.7, interval_ms: 100, rest_ms: 50 },
};

/** @param {import("./view.js").View} view @returns null without WebGL */
export function createSurface(view) {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
  if (!context) return null;
  const renderer = new WebGLRenderer({ canvas, context });
  renderer.autoClear = renderer.sortObjects = false;
  const about = context.getExtension("WEBGL_debug_renderer_info");
  const maker = context.getParameter(about?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER);
  const software = /swiftshader|llvmpipe|software|basic render/i.test(maker);
  const budget = software ? BUDGETS.software : BUDGETS.hardware;
  let painted = { time_s: Number.NaN, at_ms: -Infinity };
  let stale = true;
  let [timer, request] = [0, 0];
  canvas.addEventListener("webglcontextrestored", () => {
    stale = true;
  });

  return {
    canvas,

    /** @param {() => void} next @param {boolean} idle */
    schedule(next, idle) {
      if (idle && budget.rest_ms)
        timer = window.setTimeout(() => this.schedule(next, false), budget.rest_ms);
      else request = requestAnimationFrame(next);
    },

    unschedule() {
      clearTimeout(timer);
      cancelAnimationFrame(request);
    },

    /** Asks for a frame, because something other than the clock has changed. */
    invalidate() {
      stale = true;
    },

    /** @param {number} time_s @param {boolean} steering whether the camera has moved */
    due(time_s, steering) {
      if (context.isContextLost()) return false;
      if (steering) return true;
      if (performance.now() - painted.at_ms < budget.interval_ms) return false;
      const moved_px = (Math.abs(time_s - painted.time_s) * FASTEST_KM_S) / view.kmPerPixel;
      return stale || moved_px >= budget.step_px;
    },

    /**
     * @param {import("three").Scene} scene
     * @param {import("./uniforms.js").Uniforms} uniforms
     * @param {number} time_s
     */
    paint(scene, uniforms, time_s) {
      const ratio = Math.min(devicePixelRatio, budget.pixelRatio);
      const [width, height] = [view.width, view.height].map((side) => Math.ceil(side * ratio));
      if (canvas.width !== width || canvas.height !== height)
        renderer.setSize(width, height, false);
      uniforms.screen.value.set(width, height);
      uniforms.pixelRatio.value = ratio;
      renderer.render(scene, view.camera);
      painted = { time_s, at_ms: performance.now() };
      stale = false;
    },
  };
}
