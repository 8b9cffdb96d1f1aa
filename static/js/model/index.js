// What Python asks of a model inside the page: see assistant/in_page.py and views/pages/in_page.py.
import { within } from "../dom.js";
import { keepFile, keptFiles, removeFile } from "./files.js";

const REPORT_MS = 200;

/** @typedef {import("./engine.js").Model} Model */

/** @param {import("../dom.js").Act} act */
export function createModel(act) {
  /** @type {Promise<typeof import("./engine.js")> | undefined} */
  let imported;
  const engine = () => (imported ??= import("./engine.js"));
  /** @type {File | undefined} */
  let picked;
  let copying = new AbortController();
  let copied = Promise.resolve();
  /** @type {Map<number, {chunks: Promise<AsyncGenerator<any>>, stop: AbortController}>} */
  const requests = new Map();

  const picker = Object.assign(document.createElement("input"), { type: "file", accept: ".gguf" });
  document.addEventListener("click", (event) => within(event, "#pick-model") && picker.click());
  picker.addEventListener("change", async () => {
    [picked] = picker.files ?? [];
    picker.value = "";
    if (!picked) return;
    const start = await picked.slice(0, 4).text();
    act("take_model_file", { name: picked.name, size: picked.size, start });
  });

  /** @param {string | null} url @param {AbortSignal} signal */
  async function contentOf(url, signal) {
    if (!url) return /** @type {File} */ (picked).stream();
    const response = await fetch(url, { signal, credentials: "omit", cache: "no-store" });
    if (!response.ok || !response.body) throw new Error(`The hub answered ${response.status}.`);
    return response.body;
  }

  /** @param {string} name @param {string | null} url @param {AbortSignal} signal */
  async function copy(name, url, signal) {
    let reportedMs = 0;
    await keepFile(name, await contentOf(url, signal), signal, (bytes) => {
      if (performance.now() - reportedMs < REPORT_MS) return;
      reportedMs = performance.now();
      act("model_file_progress", { done: bytes });
    });
  }

  return {
    modelAbilities: async () => (await engine()).abilities(),
    modelFiles: async () => (await keptFiles()).map(({ name, size }) => ({ name, size })),
    removeModel: removeFile,
    /**
     * Stores a model from `url`, or else the picked file.
     * @param {{name: string, url: string | null}} source
     */
    keepModel({ name, url }) {
      copying = new AbortController();
      const { signal } = copying;
      // A cancelled copy must have cleared up first.
      copied = copied.catch(() => {}).then(() => copy(name, url, signal));
      return copied;
    },
    stopKeepingModel: () => copying.abort(),
    /** @param {Model} model */
    loadModel: async (model) => void (await (await engine()).load(model)),
    /** @param {string} spared the name of a model that may stay */
    unloadModel: async (spared) => (await imported)?.unload(spared),

    /** @param {{id: number, model: Model, body: object}} request */
    startCompletion({ id, model, body }) {
      const stop = new AbortController();
      const chunks = engine().then(({ complete }) => complete(model, body, stop.signal));
      requests.set(id, { chunks, stop });
    },
    /** Gives a completion's next chunk, or null after the last. @param {number} id */
    nextChunk: async (id) => (await (await requests.get(id)?.chunks)?.next())?.value,
    /** @param {number} id */
    endCompletion(id) {
      requests.get(id)?.stop.abort();
      requests.delete(id);
    },
  };
}
