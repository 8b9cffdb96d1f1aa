// The keys that the list of shortcuts names.
import { byId, within } from "./dom.js";
import { closeMenus } from "./menus.js";

/** @param {import("./dom.js").Act} act @param {import("./clock.js").Clock} clock */
export function watchShortcuts(act, clock) {
  const tell = (/** @type {string} */ tool) => act("do", { tool, arguments: {}, says: true });

  /** @param {string} character */
  function startTyping(character) {
    /** @type {HTMLTextAreaElement} */
    const box = byId("message");
    box.focus();
    box.setRangeText(character, box.selectionStart, box.selectionEnd, "end");
    box.dispatchEvent(new Event("input"));
  }

  /** Focuses the newest button that the transcript offers, or else the transcript. */
  function focusLatest() {
    const offers = [...byId("log").querySelectorAll(".step, .notice, .welcome")]
      .map((entry) => entry.querySelector(".offers button:not(.link), .welcome button"))
      .filter((button) => button instanceof HTMLElement);
    (offers.at(-1) ?? byId("log")).focus();
  }

  /** @type {Record<string, () => unknown>} */
  const anywhere = {
    "ctrl k": () => act("open_palette"),
    "ctrl s": () => byId("save-scenario")?.click(),
    "ctrl o": () => byId("picker").click(),
  };
  /** @type {Record<string, () => unknown>} */
  const outsideFields = {
    "ctrl z": () => tell("undo"),
    "ctrl shift z": () => tell("redo"),
    "ctrl y": () => tell("redo"),
    "/": () => startTyping("/"),
    "@": () => startTyping("@"),
    "?": () => act("show_shortcuts"),
    "[": () => clock.step("-10m"),
    "]": () => clock.step("+10m"),
    f: () => byId("search-fleet").focus(),
    l: focusLatest,
    m: () =>
      byId("projection")
        .querySelector("button[aria-pressed=false]")
        ?.dispatchEvent(new Event("click", { bubbles: true })),
    p: clock.toggle,
    w: () => ("wide" in byId("console").dataset ? location.assign("#/") : act("open_wide")),
  };

  document.addEventListener("keydown", (event) => {
    if (within(event, "dialog[open]") || !event.key) return;
    if (event.key === "Escape" && !within(event, "input"))
      return void (closeMenus() || act("stop"));
    // AltGr, which some layouts need for @ and [, reads as Ctrl with Alt.
    const hasCtrl = (event.ctrlKey || event.metaKey) && !event.altKey;
    const keys = `${hasCtrl ? `ctrl ${event.shiftKey ? "shift " : ""}` : ""}${event.key.toLowerCase()}`;
    const inField = within(event, "input:not([type=checkbox]), textarea, select");
    const shortcut = anywhere[keys] ?? (inField ? undefined : outsideFields[keys]);
    if (!shortcut) return;
    event.preventDefault();
    shortcut();
  });
}
