// Model files, in the origin's private file system. They are too large to pass through Python.

/** @param {boolean} [create] */
const folder = async (create = false) =>
  (await navigator.storage.getDirectory()).getDirectoryHandle("subpoint-models", { create });

/** Lists the models, without the empty files of unfinished copies. @returns {Promise<File[]>} */
export async function keptFiles() {
  const files = [];
  try {
    for await (const entry of (await folder()).values()) {
      if (entry instanceof FileSystemFileHandle) files.push(await entry.getFile());
    }
  } catch {
    // There is no folder before the first model, and no file system in some private windows.
  }
  return files.filter(({ size }) => size > 0);
}

/** @param {string} name */
export const removeFile = async (name) => (await folder()).removeEntry(name);

/**
 * All or nothing: the browser writes beside the file, and swaps them at the end.
 * @param {string} name
 * @param {ReadableStream<Uint8Array>} content
 * @param {AbortSignal} signal
 * @param {(bytes: number) => void} onProgress
 */
export async function keepFile(name, content, signal, onProgress) {
  const handle = await (await folder(true)).getFileHandle(name, { create: true });
  let bytes = 0;
  const counting = new TransformStream({
    transform(chunk, controller) {
      bytes += chunk.length;
      onProgress(bytes);
      controller.enqueue(chunk);
    },
  });
  try {
    await content.pipeThrough(counting).pipeTo(await handle.createWritable(), { signal });
  } finally {
    if (!(await handle.getFile()).size) await removeFile(name);
  }
}
