// A menu is a `details.menu`. This closes it when it is left, and gives it the arrow keys.
import { within } from "./dom.js";

const openMenus = () => [...document.querySelectorAll("details.menu[open]")];

/** @param {Element} menu */
function close(menu) {
  if (menu.contains(document.activeElement)) menu.querySelector("summary")?.focus();
  menu.removeAttribute("open");
}

/** @returns whether any was open */
export function closeMenus() {
  const open = openMenus();
  open.forEach(close);
  return open.length > 0;
}

export function watchMenus() {
  document.addEventListener("click", (event) => {
    const toggled = within(event, "summary")?.parentElement;
    for (const menu of openMenus()) if (menu !== toggled) close(menu);
  });
  document.addEventListener("keyup", (event) => {
    if (event.key !== "Tab") return;
    for (const menu of openMenus()) if (!menu.contains(document.activeElement)) close(menu);
  });
  document.addEventListener("keydown", (event) => {
    const menu = within(event, "details.menu");
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!menu || !step) return;
    event.preventDefault();
    menu.setAttribute("open", "");
    const items = [...menu.querySelectorAll("button")].filter(({ disabled }) => !disabled);
    const at = items.findIndex((item) => item.matches(":focus"));
    items.at(at < 0 ? Math.min(step, 0) : (at + step) % items.length)?.focus();
  });
}
