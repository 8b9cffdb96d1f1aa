// Files in shared folders, to which operations records are tied. Only this thread may pick one.
import { hideBanner, showBanner } from "./banner.js";
import { messageOf } from "./channel.js";
import { within } from "./dom.js";

const DATABASE = "subpoint-shared-files";
const TYPES = [{ description: "Subpoint scenario", accept: { "application/json": [".json"] } }];
/** The File System Access API is not in TypeScript's own types. @type {any} */
const pickers = window;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @param {IDBTransactionMode} mode @param {(handles: IDBObjectStore) => IDBRequest} use */
async function withHandles(mode, use) {
  const opening = indexedDB.open(DATABASE);
  opening.onupgradeneeded = () => opening.result.createObjectStore("handles");
  const database = await resultOf(opening);
  return resultOf(use(database.transaction("handles", mode).objectStore("handles"))).finally(() =>
    database.close(),
  );
}

/** @param {string} id */
async function handleOf(id) {
  if (!pickers.showSaveFilePicker) return null;
  // A browser that refuses storage holds no handle, and must still be able to commit.
  const databases = await (async () => indexedDB.databases())().catch(() => []);
  if (!databases.some(({ name }) => name === DATABASE)) return null;
  return (await withHandles("readonly", (handles) => handles.get(id))) ?? null;
}

/** @param {any} handle */
async function allowed(handle) {
  const access = { mode: "readwrite" };
  const isGranted = (await handle.queryPermission(access)) === "granted";
  if (isGranted || (await handle.requestPermission(access)) === "granted") return handle;
  throw new Error(`The browser was not allowed to use ${handle.name}.`);
}

/** @param {import("./dom.js").Act} act */
export function createSharedFiles(act) {
  /** @type {any} */
  let picked = null;
  if (pickers.showSaveFilePicker) document.body.dataset.sharesFiles = "";

  document.addEventListener("click", async (event) => {
    const button = within(event, "[data-share]");
    if (!button) return;
    try {
      if (button.dataset.share === "new") {
        const suggestedName = "operations.scenario.json";
        picked = await pickers.showSaveFilePicker({ suggestedName, types: TYPES });
        await act("share_record", {});
      } else {
        [picked] = await pickers.showOpenFilePicker({ types: TYPES });
        const file = await (await allowed(picked)).getFile();
        await act("open_shared_record", { text: await file.text() });
      }
    } catch (error) {
      if (Object(error).name !== "AbortError") showBanner(messageOf(error), { Close: hideBanner });
    }
  });

  return {
    /** @param {string} id */
    tieSharedFile: (id) => withHandles("readwrite", (handles) => handles.put(picked, id)),
    /** @param {string} id */
    untieSharedFile: (id) => withHandles("readwrite", (handles) => handles.delete(id)),
    /** @param {string} id */
    sharedFileName: async (id) => (await handleOf(id).catch(() => null))?.name ?? null,
    /** @param {string} id */
    async readSharedFile(id) {
      const handle = await handleOf(id);
      return handle && (await (await allowed(handle)).getFile()).text();
    },
    /** The file changes whole or not at all. @param {{id: string, text: string}} file */
    async writeSharedFile({ id, text }) {
      const writer = await (await allowed(await handleOf(id))).createWritable();
      await writer.write(text);
      await writer.close();
    },
  };
}
