import * as charts from "../../../../static/js/charts.js";
import { watchOffline } from "../../../../static/js/offline.js";
import { startPython } from "../../../../static/js/worker.js";

const heard = [];
const handlers = {
  hear: (payload) => void heard.push(payload),
  double: async (number) => number * 2,
  refuse() {
    throw new Error("No.");
  },
  died: (reason) => void heard.push({ died: reason }),
};

Object.assign(window, {
  heard,
  charts,
  watchOffline,
  async showGlobe(time_s) {
    const { createGlobe } = await import("../../../../static/js/globe/index.js");
    window.time_s = time_s;
    window.globe = await createGlobe(document.getElementById("globe"), {
      now: () => window.time_s,
      onPick: (kind, id) => heard.push([kind, id]),
      onCamera: (pose) => heard.push(pose),
      describe: async (kind, id) => `<b>${kind}</b> ${id}`,
    });
  },
  async start() {
    window.python = await startPython(handlers);
  },
});
