// The worker that paints the globe. WebGL can keep a thread waiting, so it is not the page's.
import { openChannel } from "../../channel.js";
import { createPainter } from "./painter.js";

/** @type {any} */
let painter;

const channel = openChannel(globalThis, (name, body) => {
  if (name !== "start") return painter[name](body);
  painter = createPainter(body, () => channel.tell("stale"));
  return painter && { isSoftware: painter.isSoftware };
});
