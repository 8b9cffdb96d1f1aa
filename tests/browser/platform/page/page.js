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
  watchOffline,
  async start() {
    window.python = await startPython(handlers);
  },
});
