// Solves one program at a time for subpoint.browser.solver, which ends this worker to cancel.
import loadHighs from "highs";
import { solveWith } from "./solver.js";

/** @type {ReturnType<typeof loadHighs> | undefined} */
let loading;

addEventListener("message", async ({ data }) => {
  loading ??= loadHighs({ locateFile: (name) => data.folder + name });
  const solving = loading.then((highs) => solveWith(highs, data));
  postMessage(await solving.catch((error) => ({ error: String(error?.message ?? error) })));
});
