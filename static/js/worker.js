// Starts the Python worker through PyScript, and watches over it.
import { messageOf, openChannel, pack, unpack } from "./channel.js";
import { siteFiles, siteUrl } from "./site.js";

/** A start that shows no sign of life for this long has failed. */
const SILENCE_MS = 90_000;

/**
 * @typedef {object} Python
 * @property {(method: string, payload?: unknown) => Promise<any>} request
 */

/** @type {((worker: Worker) => void)[]} */
const awaitingWorker = [];
/** @type {Promise<any> | undefined} */
let pyscript;

async function loadPyScript() {
  // PyScript never reports a plugin that fails to load, so we load them first.
  const { pyscript: folder, pyscriptModules } = siteFiles;
  await Promise.all(pyscriptModules.map((name) => import(siteUrl(folder + name))));
  const core = await import(siteUrl(`${folder}core.js`));
  await customElements.whenDefined("py-script");
  core.hooks.main.onWorker.add((/** @type {unknown} */ _, /** @type {Worker} */ worker) =>
    awaitingWorker.shift()?.(worker),
  );
  return core;
}

/**
 * Resolves when Python serves requests. Call it again to replace a worker that died.
 * @param {Record<string, (payload: any) => unknown>} handlers for Python's `notify` and `ask`.
 *   `died(reason)` is called if the worker dies after its start, and `downloaded(bytes)` during it.
 * @returns {Promise<Python>}
 */
export function startPython(handlers) {
  return new Promise((resolve, reject) => {
    /** @type {"starting" | "serving" | "ended"} */
    let state = "starting";
    /** @type {Worker | undefined} */
    let worker;
    /** @type {ReturnType<typeof openChannel>} */
    let channel;
    let watchdog = 0;

    /** @param {unknown} cause */
    function fail(cause) {
      const [was, reason] = [state, messageOf(cause)];
      state = "ended";
      clearTimeout(watchdog);
      worker?.terminate();
      channel?.close(new Error(`Python stopped: ${reason}`));
      if (was === "starting") reject(new Error(reason));
      if (was === "serving") handlers.died?.(reason);
    }

    function stillAlive() {
      clearTimeout(watchdog);
      if (state !== "starting") return;
      const silent = `Nothing arrived for ${SILENCE_MS / 1000} s. Check the connection and reload.`;
      watchdog = window.setTimeout(fail, SILENCE_MS, silent);
    }

    /** @type {Record<string, (body: any) => unknown>} */
    const fromWorker = {
      locate: () => ({
        site: siteUrl("./"),
        pyodide: siteUrl(siteFiles.pyodide),
        solver: { worker: siteUrl(siteFiles.solverWorker), folder: siteUrl(siteFiles.highs) },
        poolWorker: siteUrl(siteFiles.poolWorker),
        archives: Object.keys(siteFiles.config.files).map(siteUrl),
      }),
      downloaded(bytes) {
        stillAlive();
        handlers.downloaded?.(bytes);
      },
      failed: fail,
      holding: (lock) => navigator.locks.request(lock, () => fail("The browser ended its worker.")),
      serving() {
        state = "serving";
        clearTimeout(watchdog);
        resolve({
          request: async (method, payload) =>
            unpack(await channel.call(method, pack(payload ?? {}))),
        });
      },
      async handler({ name, ...parcel }) {
        if (!Object.hasOwn(handlers, name)) throw new Error(`The page has no handler "${name}".`);
        return pack(await handlers[name](unpack(parcel)));
      },
    };

    /** @param {Worker} started */
    function adopt(started) {
      worker = started;
      worker.addEventListener("error", (event) => {
        if (state === "starting") fail(event.message || "The browser refused to start a worker.");
      });
      worker.addEventListener("message", ({ data, ports }) => {
        if (data !== "subpoint:port") return;
        channel = openChannel(ports[0], (name, body) => fromWorker[name](body));
      });
    }

    async function launch() {
      if (!globalThis.WebAssembly) throw new Error("This browser has WebAssembly turned off.");
      pyscript ??= loadPyScript();
      const loading = pyscript.catch((error) => {
        pyscript = undefined;
        throw error;
      });
      const script = siteUrl(siteFiles.entry);
      const [{ PyWorker }] = await Promise.all([loading, checkDownload(script)]);
      if (state === "ended") return;
      const { config } = siteFiles;
      awaitingWorker.push(adopt);
      // Without `version`, PyWorker would fetch Pyodide from a CDN.
      await PyWorker(script, { config, version: siteUrl(config.interpreter), async: true });
    }

    stillAlive();
    launch().catch(fail);
  });
}

/**
 * Fails if a script cannot be downloaded, where PyScript would wait for ever.
 * @param {string} url
 */
async function checkDownload(url) {
  const response = await fetch(url).catch(() => null);
  if (!response?.ok) throw new Error(`Could not download ${url}. Check the connection and reload.`);
}
