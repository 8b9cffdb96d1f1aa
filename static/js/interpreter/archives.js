// Unpacks the start's .tgz archives. Pyodide would do it in Python, which takes 0.4 s longer even
// from a zip. That is over a tenth of the start.

const BLOCK_BYTES = 512;
/** Offset and length in a ustar header. */
const FIELDS = { name: [0, 100], size: [124, 12], magic: [257, 5], prefix: [345, 155] };
const decoder = new TextDecoder();

/** @param {Uint8Array} header @param {keyof typeof FIELDS} name */
function field(header, name) {
  const [start, length] = FIELDS[name];
  return decoder.decode(header.subarray(start, start + length)).replace(/\0.*/s, "");
}

/**
 * Inflates a .tgz to its tar, unless the host has had the browser do so.
 * @param {Response} response
 */
export async function inflated(response) {
  const file = await response.blob();
  const header = new Uint8Array(await file.slice(0, BLOCK_BYTES).arrayBuffer());
  if (field(header, "magic") === "ustar") return new Response(file);
  const stream = file.stream().pipeThrough(new DecompressionStream("gzip"));
  const tar = await new Response(stream).arrayBuffer().catch(() => {
    throw new Error("it is damaged");
  });
  // A real Response would copy these megabytes twice more.
  return Object.assign(new Response(), { arrayBuffer: async () => tar });
}

/**
 * Stands in for Pyodide's `unpackArchive`, which keeps every other format.
 * @param {any} FS Emscripten's @param {Function} unpackOthers
 */
export function unpackInto(FS, unpackOthers) {
  /** @param {ArrayBuffer} tar @param {string} format @param {{extractDir: string}} options */
  return (tar, format, options) => {
    if (format !== "tgz") return unpackOthers(tar, format, options);
    const [bytes, folders] = [new Uint8Array(tar), new Set()];
    for (let at = 0; bytes[at]; ) {
      const header = bytes.subarray(at, at + BLOCK_BYTES);
      const parts = [options.extractDir, field(header, "prefix"), field(header, "name")];
      const path = parts.join("/").replace(/\/+/g, "/");
      const folder = path.slice(0, path.lastIndexOf("/"));
      if (!folders.has(folder)) FS.mkdirTree(folder);
      folders.add(folder);
      const size = Number.parseInt(field(header, "size"), 8);
      at += BLOCK_BYTES;
      FS.writeFile(path, bytes.subarray(at, at + size), { canOwn: true });
      at += BLOCK_BYTES * Math.ceil(size / BLOCK_BYTES);
    }
  };
}
