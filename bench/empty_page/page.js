import { startPython } from "../../static/js/worker.js";

const ready = startPython({});
window.subpoint = { ready, call: async () => (await ready).request("call") };
