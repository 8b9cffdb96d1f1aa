// A list of suggestions that is worked from the field that it belongs to.

/** @param {HTMLElement} field @param {HTMLElement} list @param {number} at */
function highlight(field, list, at) {
  const options = [...list.querySelectorAll("[role=option]")];
  const chosen = options.at(at % options.length);
  options.forEach((option, index) => {
    option.id = `${list.id}-${index}`;
    option.ariaSelected = `${option === chosen}`;
  });
  if (chosen) field.setAttribute("aria-activedescendant", chosen.id);
  else field.removeAttribute("aria-activedescendant");
  chosen?.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement} field @param {HTMLElement} list @param {string} html from Python */
export function showOptions(field, list, html) {
  list.innerHTML = html.trim();
  highlight(field, list, 0);
}

/**
 * @param {KeyboardEvent} event @param {HTMLElement} field @param {HTMLElement} list
 * @returns whether the list took the key
 */
export function steerOptions(event, field, list) {
  const options = /** @type {HTMLElement[]} */ ([...list.querySelectorAll("[role=option]")]);
  const at = options.findIndex((option) => option.ariaSelected === "true");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (at < 0 || !(step || event.key === "Enter" || event.key === "Tab")) return false;
  event.preventDefault();
  if (step) highlight(field, list, at + step);
  else options[at].click();
  return true;
}
