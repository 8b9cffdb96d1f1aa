// The command palette's field.
import { byId, within } from "./dom.js";
import { showOptions, steerOptions } from "./options.js";

/** @param {import("./dom.js").Act} act */
export function watchPalette(act) {
  /** @type {Promise<void> | undefined} */
  let searching;
  /** @param {Event} event */
  function searchPalette(event) {
    const field = within(event, "#palette-input");
    if (!(field instanceof HTMLInputElement)) return;
    searching = act("search_palette", { text: field.value }).then((html) => {
      if (field.isConnected) showOptions(field, byId("palette-options"), html ?? "");
    });
  }
  byId("dialog").addEventListener("focusin", searchPalette);
  byId("dialog").addEventListener("input", searchPalette);
  byId("dialog").addEventListener("keydown", async (event) => {
    const field = within(event, "#palette-input");
    if (!field || event.key === "Tab") return;
    // A quick Enter must choose from the matches for all that was typed.
    if (event.key === "Enter") await searching;
    steerOptions(event, field, byId("palette-options"));
  });
}
