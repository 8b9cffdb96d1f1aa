// Puts Python's HTML into the page, keeping focus, open folds and drawn charts as they are.
import { Idiomorph } from "idiomorph";
import { drawChart, markBars } from "./charts.js";
import { argumentsOf } from "./dom.js";

/** @typedef {ReturnType<typeof createMorph>} Morph */

/** @param {import("./dom.js").Act} act */
export function createMorph(act) {
  /** @type {WeakMap<Element, string | undefined>} */
  const drawn = new WeakMap();
  // A chart behind a fold or far up the transcript costs nothing until it is seen.
  const watcher = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting || !target.isConnected) watcher.unobserve(target);
      if (isIntersecting && target instanceof HTMLElement) draw(target);
    }
  });

  /** @param {HTMLElement} element */
  function draw(element) {
    function onPick(/** @type {{time_s?: number, bar?: number}} */ { time_s, bar }) {
      const { source } = JSON.parse(element.parentElement?.dataset.bars ?? "{}");
      if (source && bar !== undefined) act("choose_bar", { ...source, bar });
      else if (time_s) act("show_time", { time_s });
    }
    const spec = JSON.parse(element.dataset.chart ?? "{}");
    drawChart(element, spec, element.dataset.chart?.includes('"time_s"') ? { onPick } : {}).catch(
      (error) => element.replaceChildren(`The chart could not be drawn: ${error.message}`),
    );
  }

  /** Asks Python for what it left out of the folds that are now open. @param {Element} part */
  function fillFolds(part) {
    for (const absent of part.querySelectorAll("details[open] > [data-when-open]")) {
      if (absent instanceof HTMLElement) act(absent.dataset.whenOpen ?? "", argumentsOf(absent));
    }
  }
  addEventListener("toggle", ({ target }) => target instanceof Element && fillFolds(target), true);

  /** @param {Node} old @param {Node} fresh */
  function needsMorph(old, fresh) {
    if (!(old instanceof HTMLElement && fresh instanceof HTMLElement)) return true;
    if (old.dataset.chart) return old.dataset.chart !== fresh.dataset.chart;
    if (old.matches("[data-keep], [data-edited]") && old.id === fresh.id) return false;
    // An unchanged control keeps what has been typed into it. A switch follows Python.
    return !old.isEqualNode(fresh) || old.querySelector("input[data-action]") !== null;
  }

  /** A block that another tab removes stays while it has the caret. @param {Node} node */
  function mayRemove(node) {
    const field = document.activeElement;
    if (!(node instanceof HTMLElement && field?.matches(".block [data-autosave]"))) return true;
    if (!node.contains(field)) return true;
    node.dataset.removed = "";
    // A window that loses the focus keeps its caret.
    const leave = () => node.contains(document.activeElement) || node.remove();
    node.addEventListener("focusout", () => setTimeout(() => "removed" in node.dataset && leave()));
    return false;
  }

  /** @type {WeakMap<Element, string | null>} */
  const revealed = new WeakMap();
  /** When its `data-reveal` changes, a pane scrolls to what is chosen, or else to its top. */
  function reveal(/** @type {Element} */ pane) {
    if (revealed.get(pane) === pane.getAttribute("data-reveal")) return;
    revealed.set(pane, pane.getAttribute("data-reveal"));
    const target =
      pane.querySelector(":is(tr, rect).chosen") ?? pane.querySelector(":is(tr, rect).selected");
    if (!target) return pane.scrollTo({ top: 0 });
    const [box, room] = [target.getBoundingClientRect(), pane.getBoundingClientRect()];
    const top = room.top + (pane.querySelector("thead")?.clientHeight ?? 0);
    if (box.top < top || box.bottom > room.bottom)
      pane.scrollTop += box.top - (top + room.bottom - box.height) / 2;
  }

  /** @param {HTMLElement} element @param {string} html */
  return function morph(element, html) {
    Idiomorph.morph(element, html, {
      morphStyle: "innerHTML",
      ignoreActiveValue: document.activeElement?.matches(
        "[data-autosave], [type=search], [data-live]",
      ),
      callbacks: {
        beforeNodeMorphed: needsMorph,
        beforeNodeRemoved: mayRemove,
        beforeAttributeUpdated: (name) => name !== "open",
      },
    });
    for (const chart of element.querySelectorAll("[data-chart]")) {
      const spec = chart.getAttribute("data-chart") ?? "";
      if (drawn.get(chart) !== spec || !chart.firstChild) watcher.observe(chart);
      drawn.set(chart, spec);
      markBars(chart);
    }
    fillFolds(element);
    element.querySelectorAll("[data-reveal]").forEach(reveal);
  };
}
