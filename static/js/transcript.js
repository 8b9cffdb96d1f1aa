// The transcript's entries, and how it scrolls.
import { byId } from "./dom.js";

const NEAR_END_PX = 60;

/** @param {import("./morph.js").Morph} morph */
export function createTranscript(morph) {
  const [log, list] = [byId("log"), byId("entries")];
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
  const sizes = new ResizeObserver(follow);
  sizes.observe(list);
  sizes.observe(log);

  return {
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
  };
}
