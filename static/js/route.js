// The address's fragment says which tab shows, so back and forward work.
import { byId } from "./dom.js";

/** @param {import("./dom.js").Act} act */
export function watchRoute(act) {
  function show() {
    const route = location.hash.replace(/^#\/?/, "");
    const tab = `#/${route.split("/")[0]}`;
    byId("console").hidden = route !== "";
    byId("tab").hidden = route === "";
    byId("tab").scrollTop = 0;
    for (const link of document.querySelectorAll(".top nav a")) {
      link.ariaCurrent = link.getAttribute("href") === tab ? "page" : null;
    }
    act("navigate", { route });
  }
  addEventListener("hashchange", show);
  show();
}
