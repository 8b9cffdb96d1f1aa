// Vega, held to the page's policy: it evaluates no code and loads nothing.
import { parse, Transform, View } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { compile } from "vega-lite";
import { siteUrl } from "./site.js";

const refuse = () => Promise.reject(new Error("A chart may not load or link to anything."));
const LOADER = { load: refuse, sanitize: refuse, http: refuse, file: refuse };

/** Lets the page run between a chart's stages. It uses a message, as hidden tabs delay timers. */
const nextTask = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });

const SLICE_MS = 20;
let pauseAtMs = 0;

// Vega lays a chart out in one task, but waits for any step that answers with a promise. Only a
// view's first run may pause: Vega starts later ones itself, and does not wait for them.
const step = /** @type {any} */ (Transform).prototype;
const runStep = step.run;
step.run = function (/** @type {{stamp: number}} */ pulse) {
  const result = runStep.call(this, pulse);
  if (pulse.stamp !== 1 || result.async || performance.now() < pauseAtMs) return result;
  return nextTask().then(() => {
    pauseAtMs = performance.now() + SLICE_MS;
    return result;
  });
};

/** @param {any} part @returns {boolean} */
const namesLand = (part) =>
  part.data?.name === "land" ||
  [part.layer, part.concat, part.hconcat, part.vconcat, part.spec]
    .flat()
    .some((inner) => inner && namesLand(inner));

/**
 * @param {any} spec Vega-Lite, which may use the data set `{"name": "land"}`
 * @param {any} config defaults, under the spec's own
 * @param {number} width of the whole picture. Vega-Lite cannot fit a compound chart to one.
 */
export async function viewOf(spec, config, width) {
  // Vega writes into the rows that it is given.
  const own = structuredClone(spec);
  if (own.mark || own.layer) {
    Object.assign(own, { width, autosize: { type: "fit-x", contains: "padding" } });
  }
  if (namesLand(own)) {
    const { features } = await (await fetch(siteUrl("land.json"))).json();
    own.datasets = { land: features, ...own.datasets };
  }
  await nextTask();
  const compiled = compile(own, { config }).spec;
  await nextTask();
  const parsed = parse(compiled, undefined, { ast: true });
  await nextTask();
  const view = new View(parsed, { expr: expressionInterpreter, loader: LOADER, renderer: "svg" });
  await nextTask();
  // With no element yet, this lays the chart out and leaves the drawing to a later task.
  await view.runAsync();
  await nextTask();
  return view;
}
