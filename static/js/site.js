/**
 * Where the build put things, relative to the page. Folders end with a slash.
 * @type {{
 *   config: {interpreter: string, files: Record<string, string>},
 *   entry: string,
 *   pyodide: string,
 *   pyscript: string,
 *   pyscriptModules: string[],
 *   highs: string,
 *   wllama: string,
 *   solverWorker: string,
 *   poolWorker: string,
 *   globeWorker: string,
 *   mapWorker: string,
 *   land: string,
 * }}
 */
export const siteFiles = JSON.parse(document.getElementById("site-files")?.textContent ?? "null");

/** @param {string} path */
export const siteUrl = (path) => new URL(path, document.baseURI).href;
