// A further Python that computes for subpoint.browser.workers, which ends this worker to cancel.
// It answers each request with bytes, in order, and holds a lock for as long as it lives.
import { loadPyodide } from "pyodide";
import { inflated, unpackInto } from "./interpreter/archives.js";
import { prefetch } from "./interpreter/downloads.js";

/** @type {Promise<any>} */
let turn = Promise.resolve();
/** @type {(request: Uint8Array, packages: string[]) => Promise<Uint8Array>} */
let answer;
let [idle_ms, idling] = [0, 0];

function end() {
  postMessage("ended");
  close();
}

/** @param {{site: string, pyodide: string, archives: string[], solver: object}} addresses */
async function start({ site, pyodide: indexURL, archives, solver }) {
  prefetch([`${indexURL}pyodide.asm.wasm`], { onProgress() {}, onFailure: end });
  const unpacking = archives.map(async (url) => (await inflated(await fetch(url))).arrayBuffer());
  /** @type {any} */
  const pyodide = await loadPyodide({
    indexURL,
    packageBaseUrl: `${site}python/`,
    env: { PYDANTIC_DISABLE_PLUGINS: "__all__" },
    createPyodideModule: (await import(`${indexURL}pyodide.asm.js`)).default,
  });
  pyodide._api.on_fatal = end;
  const unpack = unpackInto(pyodide.FS, pyodide.unpackArchive);
  const extractDir = pyodide._api.sitePackages;
  for (const tar of await Promise.all(unpacking)) unpack(tar, "tgz", { extractDir });
  pyodide.registerJsModule("subpoint_page", { site, solver });
  // What the imports create lives as long as the worker, so no collection need ever visit it.
  answer = pyodide.runPython(`import gc
gc.disable()
from subpoint.browser.workers import answer
gc.freeze()
gc.enable()
answer`);
}

/** @param {any} message */
async function handle(message) {
  clearTimeout(idling);
  if (message.start) {
    idle_ms = 1000 * message.idle_s;
    await start(message.start);
  } else {
    const bytes = await answer(message.request, message.packages);
    postMessage(bytes, { transfer: [bytes.buffer] });
  }
  idling = self.setTimeout(end, idle_ms);
}

const lock = `subpoint pool ${Math.random()}`;
navigator.locks?.request(lock, () => new Promise(() => postMessage({ lock }))).catch(() => {});

addEventListener("message", ({ data }) => {
  turn = turn.then(() => handle(data)).catch(end);
});
