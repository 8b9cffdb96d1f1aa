// Forwards clicks, changes and submitted forms to the action that `data-action` names.
import { argumentsOf, within } from "./dom.js";

const TYPING_PAUSE_MS = 120;
const CONTROLS =
  "a, button, summary, [role=option], [data-action]:not(form, select, [type=search], [data-live])";

/** @param {HTMLFormElement} form */
function valuesOf(form) {
  const fields = /** @type {HTMLInputElement[]} */ ([...form.elements]);
  return Object.fromEntries(
    fields
      .filter(({ name }) => name)
      .map(({ name, type, checked, value }) => [name, type === "checkbox" ? `${checked}` : value]),
  );
}

/**
 * @param {HTMLFormElement} form
 * @param {Record<string, {value: string, placeholder: string}> | null} fresh
 */
function fillUntouched(form, fresh) {
  for (const field of /** @type {HTMLInputElement[]} */ ([...form.elements])) {
    const shown = fresh?.[field.name];
    if (!shown) continue;
    field.placeholder = shown.placeholder;
    field.querySelector("option[value='']")?.replaceChildren(shown.placeholder);
    if ("typed" in field.dataset) continue;
    if (field.type === "checkbox") field.checked = shown.value === "true";
    else field.value = shown.value;
  }
}

/** A double click on a control, or a held Enter, counts as one press. */
function ignoreRepeats() {
  let beganOnControl = false;
  /** @param {MouseEvent} event */
  function filter(event) {
    // The second click is dropped wherever it lands, as the first may have changed the page.
    if (event.detail % 2) beganOnControl = within(event, CONTROLS) !== null;
    else if (event.detail && beganOnControl) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  }
  addEventListener("mousedown", filter, true);
  addEventListener("click", filter, true);
  document.addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && within(event, "button")) event.preventDefault();
  });
}

/** @param {import("./dom.js").Act} act */
export function watchEvents(act) {
  ignoreRepeats();
  /** What each form has sent and not yet had answered. @type {WeakMap<HTMLElement, string>} */
  const underWay = new WeakMap();

  /** @param {HTMLElement} element @param {object} [more] */
  const forward = (element, more) =>
    act(element.dataset.action ?? "", { ...argumentsOf(element), ...more });

  document.addEventListener("click", (event) => {
    const element = within(event, "[data-action]:not(form, select, [type=search], [data-live])");
    // A row's own menu or link opens without choosing the row.
    if (!element || (element.matches("tr") && within(event, ".menu, a"))) return;
    forward(element, element.dataset.action === "pick" ? { extend: event.shiftKey } : {});
    if (element.dataset.then) location.assign(element.dataset.then);
  });

  document.addEventListener("keydown", (event) => {
    const row = within(event, "tr[data-action]");
    if (!row || event.target !== row) return;
    if (event.key === "Enter") row.click();
    const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[
      event.key
    ];
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    next.focus();
  });

  document.addEventListener("change", (event) => {
    const select = within(event, "select[data-action]");
    if (!(select instanceof HTMLSelectElement)) return;
    forward(select, select.form ? { values: valuesOf(select.form) } : { value: select.value });
  });

  /** @type {WeakMap<Element, number>} */
  const typing = new WeakMap();
  document.addEventListener("input", (event) => {
    const search = within(event, ":is([type=search], [data-live])[data-action]");
    if (!(search instanceof HTMLInputElement)) return;
    const { value } = search;
    clearTimeout(typing.get(search));
    typing.set(search, window.setTimeout(forward, TYPING_PAUSE_MS, search, { value }));
  });

  /** The form's values are not final until this has ended. @type {Promise<unknown>} */
  let following = Promise.resolve();
  document.addEventListener("input", (event) => {
    const form = within(event, "form[data-follows]");
    if (!(form instanceof HTMLFormElement && event.target instanceof HTMLElement)) return;
    event.target.dataset.typed = "";
    // One at a time, since Python compares the values with those that it filled in last.
    following = following.then(async () => {
      if (!form.isConnected || within(event, "select[data-action]")) return;
      const values = valuesOf(form);
      fillUntouched(form, await act("follow_form", { tool: form.dataset.follows, values }));
    });
  });

  document.addEventListener("submit", async (event) => {
    event.preventDefault();
    const form = within(event, "form[data-action]");
    if (!(form instanceof HTMLFormElement)) return;
    await following;
    const values = valuesOf(form);
    // A second Enter is ignored, but not a correction that outruns the answer.
    if (underWay.get(form) === JSON.stringify(values)) return;
    underWay.set(form, JSON.stringify(values));
    // A second button of a form may name an action of its own.
    const instead = event.submitter?.dataset.instead;
    await (instead ? act(instead, { values }) : forward(form, { values }));
    underWay.delete(form);
  });
}
