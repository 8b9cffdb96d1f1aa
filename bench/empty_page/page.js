import { startPython } from "../../static/js/worker.js";

window.subpoint = { ready: startPython({}) };
