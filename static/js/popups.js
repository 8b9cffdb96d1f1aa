// What lies over the page: the dialog and the toast.
import { byId, within } from "./dom.js";

/** @param {import("./morph.js").Morph} morph */
export function createPopups(morph) {
  /** @type {HTMLDialogElement} */
  const dialog = byId("dialog");
  const toasts = byId("toasts");
  let toastTimer = 0;
  dialog.addEventListener("click", (event) => within(event, "[data-close]") && dialog.close());
  toasts.addEventListener("click", (event) => within(event, "button") && toasts.hidePopover());

  return {
    /** @param {string} html empty to close */
    dialog(html) {
      dialog.close();
      dialog.replaceChildren();
      if (!html) return;
      morph(dialog, html);
      dialog.showModal();
      // Focus on the button at its foot must not scroll the title away.
      dialog.scrollTop = 0;
      const first = dialog.querySelector("input[autofocus]");
      if (first instanceof HTMLInputElement) first.select();
    },

    /** @param {{field: string, text: string}} content of a chosen file */
    fill: ({ field, text }) => void Object.assign(byId(field) ?? {}, { value: text }),

    /** @param {{foot: string, field: string, beside: Record<string, string>}} refusal */
    formError({ foot, field, beside }) {
      const unplaced = [foot];
      for (const note of dialog.querySelectorAll(".field-error")) note.replaceChildren();
      for (const [name, text] of Object.entries(beside)) {
        const note = byId(`field-${name}-error`);
        if (note) note.textContent = text;
        else unplaced.push(text);
      }
      dialog.querySelector(".form-error")?.replaceChildren(unplaced.join(" ").trim());
      for (const control of dialog.querySelectorAll("[name]")) {
        const isBlamed = Object.hasOwn(beside, control.getAttribute("name") ?? "");
        control.ariaInvalid = isBlamed ? "true" : null;
      }
      const blamed = byId(`field-${field}`);
      blamed?.closest("details")?.setAttribute("open", "");
      blamed?.focus();
      blamed?.parentElement?.scrollIntoView({ block: "nearest" });
    },

    /** @param {string} html */
    toast(html) {
      toasts.replaceChildren();
      morph(toasts, html);
      toasts.hidePopover();
      toasts.showPopover();
      clearTimeout(toastTimer);
      const seconds = Number(toasts.firstElementChild?.getAttribute("data-lasts"));
      toastTimer = window.setTimeout(() => toasts.hidePopover(), 1000 * seconds);
    },
  };
}
