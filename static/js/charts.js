// Draws Vega-Lite specs, in the page and for export. Vega itself loads on first use.
import { colourOf, SERIES_TOKENS } from "./colours.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/**
 * @typedef {Record<string, any>} Spec
 * @typedef {{text: string, dim: string, line: string, series?: string[], font: string}} Theme
 */

const EXPORT_WIDTH_PX = 720;
const PNG_SCALE = 2;
/** @type {Theme} */
const ON_PAPER = { text: "#16212e", dim: "#4d5c6e", line: "#d9e0e8", font: "sans-serif" };

/** @type {Map<HTMLElement, {redraw(): void, dispose(): void}>} */
const charts = new Map();

/** @param {Element} element @returns {Theme} */
function themeAt(element) {
  const read = (/** @type {string} */ token) => `rgb(${colourOf(element, token)})`;
  return {
    text: read("--text"),
    dim: read("--text-dim"),
    line: read("--line"),
    series: SERIES_TOKENS.map(read),
    font: getComputedStyle(element).fontFamily || "sans-serif",
  };
}

/** @param {Spec} spec @param {Theme} theme @param {number} width @param {string} background */
async function createView(spec, theme, width, background) {
  const { viewOf } = await import("./vega-view.js");
  const { text, dim, line, series, font } = theme;
  const guide = { labelColor: dim, titleColor: dim, labelFontSize: 11, titleFontWeight: 500 };
  const config = {
    background,
    font,
    view: { stroke: null },
    title: { color: text, subtitleColor: dim, anchor: "start", fontSize: 13 },
    axis: { ...guide, domainColor: line, tickColor: line, gridColor: line },
    legend: guide,
    header: guide,
    text: { color: text },
    rule: { color: dim },
    geoshape: { color: line },
    ...(series && { mark: { color: series[0] }, range: { category: series } }),
  };
  return viewOf(spec, config, width);
}

/** @param {unknown} value */
const tooltipText = (value) =>
  typeof value === "object" && value
    ? Object.entries(value)
        .map(([name, item]) => `${name}: ${item}`)
        .join("\n")
    : String(value);

/**
 * Replaces the element's content with the chart, which follows the element's width and the theme.
 * @param {HTMLElement} element
 * @param {Spec} spec
 * @param {{onPick?: (datum: any) => void}} [listeners]
 */
export async function drawChart(element, spec, { onPick } = {}) {
  for (const [host, chart] of charts) if (host === element || !host.isConnected) chart.dispose();
  /** @type {import("vega").View | undefined} */
  let view;
  let [turn, width] = [0, element.clientWidth];

  async function draw() {
    const mine = ++turn;
    const { paddingLeft, paddingRight } = getComputedStyle(element);
    const room = width - Number.parseFloat(paddingLeft) - Number.parseFloat(paddingRight);
    const theme = themeAt(element);
    const fresh = await createView(spec, theme, room > 0 ? room : EXPORT_WIDTH_PX, "transparent");
    const holder = Object.assign(document.createElement("div"), { className: "chart-view" });
    holder.toggleAttribute("data-pickable", Boolean(onPick));
    fresh.tooltip((_handler, event, _item, value) =>
      value == null ? hideTooltip() : showTooltip(tooltipText(value), event),
    );
    fresh.initialize(holder).addEventListener("click", (_event, item) => {
      if (item?.mark.role === "mark" && item.datum) onPick?.({ ...item.datum });
    });
    await fresh.runAsync();
    if (mine !== turn) return void fresh.finalize();
    view?.finalize();
    view = fresh;
    element.replaceChildren(holder);
    markBars(element);
  }

  const redraw = () => void draw().catch(console.warn);
  let waiting = 0;
  const observer = new ResizeObserver(() => {
    if (!element.clientWidth || element.clientWidth === width) return;
    width = element.clientWidth;
    clearTimeout(waiting);
    waiting = window.setTimeout(redraw, 80);
  });
  observer.observe(element);
  charts.set(element, {
    redraw,
    dispose() {
      turn++;
      clearTimeout(waiting);
      observer.disconnect();
      if (view) hideTooltip();
      view?.finalize();
      charts.delete(element);
    },
  });
  await draw();
}

/** Marks the bars of a timeline that its figure's `data-bars` lists. @param {Element} element */
export function markBars(element) {
  const listed = element.parentElement?.dataset.bars;
  if (!listed) return;
  const { selected, chosen } = JSON.parse(listed);
  const bright = new Set(selected);
  for (const path of element.querySelectorAll(".role-mark path")) {
    const bar = /** @type {any} */ (path).__data__?.datum?.bar;
    path.classList.toggle("faint", bar !== undefined && bright.size > 0 && !bright.has(bar));
    path.classList.toggle("chosen", chosen.includes(bar));
  }
}

/** @template T @param {Spec} spec @param {(view: import("vega").View) => Promise<T>} render */
async function exported(spec, render) {
  const width = typeof spec.width === "number" ? spec.width : EXPORT_WIDTH_PX;
  const view = await createView(spec, ON_PAPER, width, "white");
  return render(view).finally(() => view.finalize());
}

/** Draws a chart as an SVG file, in the light theme. @param {Spec} spec */
export const chartToSvg = (spec) => exported(spec, (view) => view.toSVG());

/** @param {Spec} spec */
export async function chartToPng(spec) {
  const canvas = await exported(spec, (view) => view.toCanvas(PNG_SCALE));
  /** @type {Blob | null} */
  const png = await new Promise((resolve) => canvas.toBlob(resolve));
  if (!png) throw new Error("The chart is too large for a PNG. Export it as SVG.");
  return new Uint8Array(await png.arrayBuffer());
}

function followTheme() {
  for (const [host, chart] of charts) host.isConnected ? chart.redraw() : chart.dispose();
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", followTheme);
new MutationObserver(followTheme).observe(document.documentElement, {
  attributeFilter: ["data-theme"],
});
