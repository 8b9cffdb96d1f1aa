// llama.cpp through wllama, which runs it in a worker. It holds one model at a time.
import { messageOf } from "../channel.js";
import { siteFiles, siteUrl } from "../site.js";
import { keptFiles } from "./files.js";

/** @typedef {import("@wllama/wllama").Wllama} Wllama */
/** @typedef {{name: string, options: import("@wllama/wllama").LoadModelParams}} Model */

/** @type {{model: Model, ready: Promise<Wllama>, stop: AbortController} | undefined} */
let current;
/** llama.cpp gives its reasons only in its log. @type {string[]} */
let complaints = [];

/** Says whether this browser can run a model, and with a GPU or threads. */
export async function abilities() {
  const adapter = await navigator.gpu?.requestAdapter().catch(() => null);
  // A module that holds nothing but a 64-bit memory, which wllama's build needs.
  const memory64 = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0, 5, 3, 1, 4, 1]);
  return {
    can_run: WebAssembly.validate(memory64) && Boolean(navigator.storage?.getDirectory),
    // wllama reaches the GPU through promise integration. An emulated GPU is slower than none,
    // and llama.cpp passes over one that has no 16-bit floats.
    has_gpu: Boolean(
      adapter?.features.has("shader-f16") &&
        !adapter.info.isFallbackAdapter &&
        "Suspending" in WebAssembly,
    ),
    has_threads: crossOriginIsolated,
  };
}

/** @param {unknown} error */
const reasonFor = (error) => complaints[0] ?? messageOf(error);

/** @param {Model} model @param {AbortSignal} signal */
async function start({ name, options }, signal) {
  const file = (await keptFiles()).find((kept) => kept.name === name);
  if (!file) throw new Error("Its file is no longer in this browser.");
  const wasm = siteUrl(`${siteFiles.wllama}wllama.wasm`);
  // wllama's worker would not report a download that fails.
  const response = await fetch(wasm, { signal }).catch(() => null);
  if (!response?.ok) throw new Error("The engine could not be downloaded. Check the connection.");
  await response.arrayBuffer();
  /** @type {typeof import("@wllama/wllama")} */
  const { Wllama } = await import(siteUrl(`${siteFiles.wllama}wllama.js`));
  const ignore = () => {};
  const error = (/** @type {unknown} */ line) => complaints.push(messageOf(line).trim());
  const logger = { debug: ignore, log: ignore, warn: ignore, error };
  const wllama = new Wllama({ default: wasm }, { logger });
  // Otherwise some browsers would be sent to a CDN for another build.
  wllama.setCompat(null);
  // Progress and cancel come between batches, so a CPU gets small ones.
  const device = (await abilities()).has_gpu ? {} : { n_gpu_layers: 0, n_batch: 32 };
  signal.throwIfAborted();
  signal.addEventListener("abort", () => wllama.exit());
  try {
    await wllama.loadModel([file], { ...options, ...device });
    signal.throwIfAborted();
    // A file that llama.cpp refuses does not reject.
    if (!wllama.getLoadedContextInfo().n_vocab) throw new Error("llama.cpp could not read it.");
    return wllama;
  } catch (failure) {
    await wllama.exit();
    throw new Error(reasonFor(failure));
  }
}

/** Ends the worker, which is the only way to give its memory back. @param {string} [spared] */
export function unload(spared) {
  if (current?.model.name === spared) return;
  current?.stop.abort();
  current = undefined;
}

/** @param {Model} model */
export function load(model) {
  if (!current || JSON.stringify(current.model) !== JSON.stringify(model)) {
    unload();
    complaints = [];
    const stop = new AbortController();
    current = { model, stop, ready: start(model, stop.signal) };
    current.ready.catch(() => current?.stop === stop && unload());
  }
  return current.ready;
}

/**
 * The chunks of a Chat Completions answer.
 * @param {Model} model @param {any} body @param {AbortSignal} abortSignal
 * @returns {AsyncGenerator<any>}
 */
export async function* complete(model, body, abortSignal) {
  const ready = load(model);
  const wllama = await ready;
  complaints = [];
  try {
    yield* /** @type {any} */ (await wllama.createChatCompletion({ ...body, abortSignal }));
  } catch (failure) {
    if (abortSignal.aborted) return;
    // After anything but a plain refusal, the engine may be dead.
    const isRefusal = Object(failure).type === "inference_error";
    if (!isRefusal && current?.ready === ready) unload();
    throw new Error(isRefusal ? messageOf(failure) : reasonFor(failure));
  }
}
