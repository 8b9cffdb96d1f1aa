// The address's fragment says which tab shows, so back and forward work.
import { byId } from "./dom.js";

const LOADING = '<p class="empty loading" role="status">Loading…</p>';

/** @param {import("./dom.js").Act} act */
export function watchRoute(act) {
  /** @type {string | null} */
  let shown = null;
  function show() {
    const route = location.hash.replace(/^#\/?/, "");
    const isWide = route.split("/")[0] === "results";
    const name = isWide ? "" : route.split("/")[0];
    const tab = `#/${name}`;
    byId("console").hidden = name !== "";
    document.body.toggleAttribute("data-in-tab", name !== "");
    byId("console").toggleAttribute("data-wide", isWide);
    byId("tab").hidden = name === "";
    if (route !== shown) byId("tab").innerHTML = name && LOADING;
    // The keyboard follows a result into the wide view, and back out of it.
    if (isWide && shown !== null) byId("wide").focus({ preventScroll: true });
    else if (byId("wide").contains(document.activeElement)) {
      /** @type {HTMLElement | null} */ (byId("globe").querySelector(".globe-view"))?.focus();
    }
    shown = route;
    byId("tab").scrollTop = 0;
    scrollTo(0, 0);
    for (const link of /** @type {NodeListOf<HTMLElement>} */ (
      document.querySelectorAll(".top nav a")
    )) {
      link.ariaCurrent = link.getAttribute("href") === tab ? "page" : null;
      if (link.ariaCurrent) link.parentElement?.scrollTo({ left: link.offsetLeft - 100 });
    }
    act("navigate", { route });
  }
  addEventListener("hashchange", show);
  show();
}

/** Goes to a route, and to the top of the page, which scrolls on a phone. @param {string} route */
export function navigate(route) {
  location.assign(route);
  scrollTo(0, 0);
}
