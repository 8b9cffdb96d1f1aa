// Puts Python's HTML into the page, keeping focus, open folds and drawn charts as they are.
import { Idiomorph } from "idiomorph";
import { drawChart } from "./charts.js";
import { byId, within } from "./dom.js";

const NEAR_END_PX = 60;

/** @param {import("./dom.js").Act} act */
export function createRegions(act) {
  /** @type {WeakMap<Element, string | undefined>} */
  const drawn = new WeakMap();
  // A chart behind a fold or far up the transcript costs nothing until it is seen.
  const watcher = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting || !target.isConnected) watcher.unobserve(target);
      if (isIntersecting && target instanceof HTMLElement) draw(target);
    }
  });

  /** @param {HTMLElement} element */
  function draw(element) {
    const onPick = (/** @type {any} */ { time_s }) => time_s && act("seek", { time_s });
    const spec = JSON.parse(element.dataset.chart ?? "{}");
    drawChart(element, spec, element.dataset.chart?.includes('"time_s"') ? { onPick } : {}).catch(
      (error) => element.replaceChildren(`The chart could not be drawn: ${error.message}`),
    );
  }

  /** @param {Node} old @param {Node} fresh */
  function needsMorph(old, fresh) {
    if (!(old instanceof HTMLElement && fresh instanceof HTMLElement)) return true;
    if (old.dataset.chart) return old.dataset.chart !== fresh.dataset.chart;
    if (old.hasAttribute("data-keep") && old.id === fresh.id) return false;
    // An unchanged control keeps what has been typed into it. A switch follows Python.
    return !old.isEqualNode(fresh) || old.querySelector("input[data-action]") !== null;
  }

  /** @param {HTMLElement} element @param {string} html */
  function morph(element, html) {
    Idiomorph.morph(element, html, {
      morphStyle: "innerHTML",
      ignoreActiveValue: document.activeElement?.matches("[data-autosave], [type=search]"),
      callbacks: {
        beforeNodeMorphed: needsMorph,
        beforeAttributeUpdated: (name) => name !== "open",
      },
    });
    for (const chart of element.querySelectorAll("[data-chart]")) {
      const spec = chart.getAttribute("data-chart") ?? "";
      if (drawn.get(chart) !== spec || !chart.firstChild) watcher.observe(chart);
      drawn.set(chart, spec);
    }
  }

  const [log, list, toasts] = [byId("log"), byId("entries"), byId("toasts")];
  /** @type {HTMLDialogElement} */
  const dialog = byId("dialog");
  let toastTimer = 0;
  /** Whether the transcript keeps up with what is new. Scrolling away by hand stops that. */
  let follows = true;

  function follow() {
    const newest = list.lastElementChild;
    if (!follows || !(newest instanceof HTMLElement)) return;
    // A tall card is shown from its top, where its finding is.
    log.scrollTop = newest.querySelector(".card") ? newest.offsetTop - 8 : log.scrollHeight;
  }
  for (const type of ["wheel", "touchmove", "keydown", "pointerdown"]) {
    log.addEventListener(type, () => (follows = false), { passive: true });
  }
  log.addEventListener("scrollend", () => {
    follows ||= log.scrollHeight - log.scrollTop - log.clientHeight < NEAR_END_PX;
  });
  new ResizeObserver(follow).observe(list);
  toasts.addEventListener("click", (event) => within(event, "button") && toasts.hidePopover());

  return {
    /** @param {{id: string, html: string}} region */
    region: ({ id, html }) => morph(byId(id), html.trim()),

    /** @param {{order: number[], fragments: Record<number, string>}} entries */
    entries({ order, fragments }) {
      const ids = new Set(order.map((number) => `entry-${number}`));
      for (const child of [...list.children]) if (!ids.has(child.id)) child.remove();
      order.forEach((number, at) => {
        const id = `entry-${number}`;
        const entry = byId(id) ?? Object.assign(document.createElement("div"), { id });
        const isNewest = !entry.isConnected && at === order.length - 1;
        if (list.children[at] !== entry) list.insertBefore(entry, list.children[at] ?? null);
        if (number in fragments) morph(entry, fragments[number]);
        follows ||= isNewest;
        // On a phone the transcript is below all else, where a new step would go unseen.
        if (isNewest && matchMedia("(width < 900px)").matches) log.scrollIntoView();
      });
      follow();
    },

    /** @param {{entry: number, figure: string}} source of a figure in an answer */
    reveal({ entry, figure }) {
      const holder = byId(`entry-${entry}`);
      const target = holder?.querySelector(`[data-figure="${CSS.escape(figure)}"]`) ?? holder;
      follows = false;
      target?.scrollIntoView({ block: "nearest" });
      const outline = ["2px solid var(--accent)", "2px solid transparent"];
      target?.animate({ outline }, { duration: 2500, easing: "ease-in" });
    },

    /** @param {string} html empty to close */
    dialog(html) {
      dialog.close();
      dialog.replaceChildren();
      if (!html) return;
      morph(dialog, html);
      dialog.showModal();
      const first = dialog.querySelector("input[autofocus]");
      if (first instanceof HTMLInputElement) first.select();
    },

    /** @param {{field: string, text: string}} content of a chosen file */
    fill: ({ field, text }) => void Object.assign(byId(field) ?? {}, { value: text }),

    /** @param {{message: string, field: string}} refusal with the name of the field at fault */
    formError({ message, field }) {
      dialog.querySelector(".form-error")?.replaceChildren(message);
      for (const control of dialog.querySelectorAll("[name]")) {
        control.ariaInvalid = control.getAttribute("name") === field ? "true" : null;
      }
      const blamed = byId(`field-${field}`);
      blamed?.closest("details")?.setAttribute("open", "");
      blamed?.focus();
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
