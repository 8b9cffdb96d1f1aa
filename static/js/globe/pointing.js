// Clicks and hovers on the globe's subjects.
import { hideTooltip, showTooltip } from "../tooltip.js";

/** @typedef {{kind: "satellite" | "gateway", id: any}} Subject */

const HOVER_DELAY_MS = 60;

/**
 * @param {HTMLElement} element
 * @param {object} options
 * @param {(event: MouseEvent) => Subject | null} options.subjectAt
 * @param {() => boolean} options.dragged
 * @param {(kind: Subject["kind"], id: any, event: MouseEvent) => void} options.onPick
 * @param {(kind: Subject["kind"], id: any) => Promise<string | null>} options.describe
 */
export function watchPointer(element, { subjectAt, dragged, onPick, describe }) {
  let timer = 0;
  /** @type {MouseEvent | null} */
  let latest = null;

  function leave() {
    clearTimeout(timer);
    latest = null;
    hideTooltip();
  }

  /** @param {MouseEvent} event */
  async function hover(event) {
    const subject = subjectAt(event);
    element.toggleAttribute("data-pointing", subject !== null);
    const text = subject && (await describe(subject.kind, subject.id).catch(() => null));
    if (latest !== event) return;
    if (text) showTooltip(text, event);
    else hideTooltip();
  }

  element.addEventListener("pointermove", (event) => {
    if (event.buttons || event.pointerType === "touch") return leave();
    clearTimeout(timer);
    latest = event;
    timer = window.setTimeout(hover, HOVER_DELAY_MS, event);
  });
  for (const type of ["pointerleave", "pointerdown", "wheel", "keydown"]) {
    element.addEventListener(type, leave, { passive: true });
  }
  element.addEventListener("click", (event) => {
    // A click with no `detail` came from a key or a script, so no drag went before it.
    const subject = event.detail && dragged() ? null : subjectAt(event);
    if (subject) onPick(subject.kind, subject.id, event);
  });
}
