// What PyScript loads in the worker as its interpreter: Pyodide, with its downloads started early,
// its failures reported, and a channel to the page for subpoint.browser.bridge.
// Four things are patched, each with its reason beside it: `fetch` in downloads.js, `indexedDB` in
// package-cache.js, Pyodide's `unpackArchive` in archives.js, and its hook for a crash below.
import { loadPyodide as loadStockPyodide } from "pyodide";
import { messageOf, openChannel } from "../channel.js";
import { unpackInto } from "./archives.js";
import { prefetch } from "./downloads.js";
import { hideIndexedDb } from "./package-cache.js";

export { version } from "pyodide";

/** @typedef {import("../channel.js").Parcel} Parcel */

/** @type {any} */
let pyodide;
/** @type {(method: string, parcel: Parcel) => Promise<{parcel: Parcel, error?: string}>} */
let answerInPython;

// WebAssembly memory never shrinks, so its size is also its peak.
// This is for the benchmarks and the browser's developer tools, which reach the worker directly.
Object.assign(globalThis, { subpointPeakBytes: () => pyodide._module.HEAPU8.length });

const { port1, port2 } = new MessageChannel();
postMessage("subpoint:port", { transfer: [port2] });
const channel = openChannel(
  port1,
  async (method, parcel) => {
    const answer = await answerInPython(method, parcel);
    if (answer.error !== undefined) throw new Error(answer.error);
    return answer.parcel;
  },
  (body) => body?.arrays?.map((/** @type {ArrayBufferView} */ array) => array.buffer) ?? [],
);

/** @param {unknown} error */
const report = (error) => channel.tell("failed", messageOf(error));
const restoreIndexedDb = hideIndexedDb();

/** @param {object} options PyScript's own */
export async function loadPyodide(options) {
  restoreIndexedDb();
  const addresses = await channel.call("locate");
  const { site, pyodide: indexURL, archives, solver } = addresses;
  const runtime = ["pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"];
  prefetch([...runtime.map((name) => indexURL + name), ...archives], {
    onProgress: (bytes) => channel.tell("downloaded", bytes),
    onFailure: report,
  });
  pyodide = await loadStockPyodide({
    ...options,
    indexURL,
    packageBaseUrl: `${site}python/`,
    createPyodideModule: (await import(`${indexURL}pyodide.asm.js`)).default,
  });
  // This hook is Pyodide's only word of a crash, without which the page could not restart Python.
  pyodide._api.on_fatal = (/** @type {unknown} */ error) => {
    // Pyodide throws the same error again after this call. Left alone, that would reach the page
    // as an uncaught error, or not, depending on whether the page ends this worker first.
    for (const type of ["error", "unhandledrejection"]) {
      addEventListener(type, (event) => event.preventDefault());
    }
    report(error);
  };
  pyodide.unpackArchive = unpackInto(pyodide.FS, pyodide.unpackArchive);

  pyodide.registerJsModule("subpoint_page", {
    site,
    solver,
    addresses,
    report,
    /** @param {unknown} value */
    jsonBytes: (value) => new TextEncoder().encode(JSON.stringify(value)),
    /** @param {typeof answerInPython} answer */
    serve(answer) {
      answerInPython = answer;
      channel.tell("serving");
      // No event says that a worker is gone, but the browser frees its locks.
      const lock = `subpoint worker ${Math.random()}`;
      const holdForEver = () => new Promise(() => channel.tell("holding", lock));
      navigator.locks?.request(lock, holdForEver).catch(() => {});
    },
    /** @param {string} name @param {Parcel} parcel */
    notify: (name, parcel) => channel.tell("handler", { name, ...parcel }),
    /** @param {string} name @param {Parcel} parcel */
    ask: (name, parcel) => channel.call("handler", { name, ...parcel }),
  });
  return pyodide;
}
