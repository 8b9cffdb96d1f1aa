import { inflated } from "./archives.js";

const PROGRESS_STEP_BYTES = 32_768;

/**
 * Starts all downloads at once, and hands each to the first `fetch` that asks for it. Pyodide
 * cannot start without this on a host that serves WebAssembly under another type, and it would
 * wait for ever on a download that fails.
 * @param {string[]} urls
 * @param {{onProgress(bytes: number): void, onFailure(error: Error): void}} listeners
 */
export function prefetch(urls, { onProgress, onFailure }) {
  const plainFetch = globalThis.fetch;
  let [received, reported] = [0, 0];

  /** @param {string} url @param {ReadableStream<Uint8Array>} body */
  async function count(url, body) {
    const reader = body.getReader();
    let part = await reader.read();
    // WebAssembly begins with a zero byte, and a network's sign-in page does not.
    if (url.endsWith(".wasm") && part.value?.[0] !== 0) throw new Error("it is not WebAssembly");
    for (; !part.done; part = await reader.read()) {
      received += part.value.length;
      if (received - reported < PROGRESS_STEP_BYTES) continue;
      reported = received;
      onProgress(received);
    }
  }

  /** @param {string} url @returns {Promise<Response>} which never settles after a failure */
  const download = (url) =>
    new Promise((resolve) => {
      plainFetch(url)
        .then((response) => {
          if (!response.ok) throw new Error(`status ${response.status}`);
          const { body } = response.clone();
          return Promise.all([body && count(url, body), prepared(url, response).then(resolve)]);
        })
        .catch(({ message }) =>
          onFailure(
            new Error(`Could not download ${url} (${message}). Check the connection and reload.`),
          ),
        );
    });

  const started = new Map(urls.map((url) => [url, download(url)]));
  globalThis.fetch = (resource, options) => {
    const response = started.get(String(resource));
    started.delete(String(resource));
    if (started.size === 0) globalThis.fetch = plainFetch;
    return response ?? plainFetch(resource, options);
  };
}

/** @param {string} url @param {Response} response */
async function prepared(url, response) {
  if (url.endsWith(".tgz")) return inflated(response);
  return url.endsWith(".wasm") ? asWebAssembly(response) : response;
}

/** Browsers refuse WebAssembly under any other type, and some hosts do not know it. */
function asWebAssembly(/** @type {Response} */ response) {
  const type = "application/wasm";
  if (response.headers.get("Content-Type") === type) return response;
  return new Response(response.body, { headers: { "Content-Type": type } });
}
