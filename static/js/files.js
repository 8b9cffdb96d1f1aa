// Files in (dropped, picked, pasted) and out (downloaded, copied).
import { hideBanner, showBanner } from "./banner.js";
import { argumentsOf, byId, within } from "./dom.js";

/** Python states the limits. This only keeps a huge file from being read into memory first. */
const LARGEST_BYTES = 100e6;
/** For a backup, and for the wheel that holds the ITU's maps. */
const LARGEST_ARCHIVE_BYTES = 500e6;

/** @param {import("./dom.js").Act} act */
export function watchFiles(act) {
  /** @type {HTMLInputElement} */
  const picker = byId("picker");
  let picked = { action: "import_file", args: {} };

  /** @param {File[]} files @param {string} action @param {object} [args] */
  async function take(files, action, args) {
    for (const file of files) {
      const isArchive = /\.backup\b.*\.json$|^itur.*\.whl$/.test(file.name);
      const largest = isArchive ? LARGEST_ARCHIVE_BYTES : LARGEST_BYTES;
      try {
        if (file.size > largest) throw new Error(`A file may be ${largest / 1e6} MB at most.`);
        const data = new Uint8Array(await file.arrayBuffer());
        await act(action, { ...args, name: file.name, data });
      } catch (error) {
        showBanner(`${file.name} was not read. ${Object(error).message}`, { Close: hideBanner });
      }
    }
  }

  /** @param {Event} event */
  const actionAt = (event) => (within(event, "#composer") ? "attach_file" : "import_file");

  document.addEventListener("click", (event) => {
    const button = within(event, "[data-pick]");
    if (!button) return;
    picked = { action: button.dataset.pick ?? "", args: argumentsOf(button) };
    picker.webkitdirectory = "folder" in button.dataset;
    picker.click();
  });
  picker.addEventListener("change", () => {
    take([...(picker.files ?? [])], picked.action, picked.args);
    picked = { action: "import_file", args: {} };
    picker.value = "";
    picker.webkitdirectory = false;
  });

  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.dataset.drop = actionAt(event);
  });
  document.addEventListener("dragleave", () => delete document.body.dataset.drop);
  document.addEventListener("drop", (event) => {
    delete document.body.dataset.drop;
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    take([...event.dataTransfer.files], actionAt(event));
  });

  document.addEventListener("paste", (event) => {
    const files = [...(event.clipboardData?.files ?? [])];
    const text = event.clipboardData?.getData("text/plain");
    // A spreadsheet puts a picture of its cells beside their text.
    if (!text) take(files, actionAt(event));
    else if (!within(event, "input, textarea")) take([new File([text], "pasted")], "import_file");
  });
}

/** @param {{name: string, type: string, data: BlobPart}} file */
export function download({ name, type, data }) {
  const href = URL.createObjectURL(new Blob([data], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {Map<number, {writer: WritableStreamDefaultWriter, whole: Promise<Blob>}>} */
const unfinished = new Map();

/** @param {{id: number, data: Uint8Array}} piece */
export async function filePiece({ id, data }) {
  if (!unfinished.has(id)) {
    // A blob that is read from a stream goes to disk as it grows. One made of pieces does not.
    const { readable, writable } = new TransformStream();
    unfinished.set(id, { writer: writable.getWriter(), whole: new Response(readable).blob() });
  }
  // A failure to write is reported once, by `whole`.
  const file = unfinished.get(id);
  await Promise.race([file?.writer.write(data), file?.whole]).catch(() => {});
}

/** @param {{id: number, name: string, type: string, hasMark?: boolean, isDropped?: boolean}} end */
export async function fileEnd({ id, name, type, hasMark, isDropped }) {
  const file = unfinished.get(id);
  unfinished.delete(id);
  if (!file) return;
  try {
    const [whole] = await Promise.all([file.whole, file.writer.close()]);
    if (!isDropped) download({ name, type, data: new Blob([hasMark ? "\ufeff" : "", whole]) });
  } catch {
    showBanner(`${name} was not saved. The disk may be full.`, { Close: hideBanner });
  }
}

/** Puts several forms of one thing on the clipboard. @param {Record<string, BlobPart>} forms */
export function copyRich(forms) {
  const blobs = Object.entries(forms).map(([type, data]) => [type, new Blob([data], { type })]);
  return navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
}
