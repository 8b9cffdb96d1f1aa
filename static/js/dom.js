/**
 * Finds an element of the page by its id.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @returns {T}
 */
export const byId = (id) => /** @type {T} */ (document.getElementById(id));

/** @param {Event} event @param {string} selector @returns {HTMLElement | null} */
export const within = (event, selector) =>
  event.target instanceof Element ? event.target.closest(selector) : null;

/** Reads what a template gave in `data-arguments`. @param {HTMLElement} element */
export const argumentsOf = (element) => JSON.parse(element.dataset.arguments ?? "{}");

/** @typedef {(action: string, payload?: object) => Promise<any>} Act */
