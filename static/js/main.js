// Starts Python, and joins it to the page. Python decides; these scripts draw and forward events.
import { createAgents } from "./agents.js";
import { watchAutosave } from "./autosave.js";
import { hideBanner, showBanner } from "./banner.js";
import { messageOf } from "./channel.js";
import { chartToPng, chartToSvg } from "./charts.js";
import { createClock } from "./clock.js";
import { createComposer } from "./composer.js";
import { byId } from "./dom.js";
import { watchEvents } from "./events.js";
import { copyRich, download, fileEnd, filePiece, watchFiles } from "./files.js";
import { watchMenus } from "./menus.js";
import { createModel } from "./model/index.js";
import { createMorph } from "./morph.js";
import { watchOffline } from "./offline.js";
import { watchPalette } from "./palette.js";
import { createPopups } from "./popups.js";
import { previewReport, printReport } from "./report-frame.js";
import { navigate, watchRoute } from "./route.js";
import { createSceneView } from "./scene-view.js";
import { createSharedFiles } from "./shared-files.js";
import { watchShortcuts } from "./shortcuts.js";
import { devicePosition, watchSky } from "./sky.js";
import { createTranscript } from "./transcript.js";
import { startPython } from "./worker.js";
import { setZone, suggestZones } from "./zone.js";

/** A worker that dies sooner than this after a restart is not restarted unasked. */
const SHORTEST_LIFE_MS = 20_000;

/** @param {string} method @param {object} [payload] */
const request = async (method, payload = {}) => (await python).request(method, payload);

/** Python shows its own refusals, and a dead worker has the banner. @type {import("./dom.js").Act} */
const act = (action, payload) => request(action, payload).catch(() => null);

const morph = createMorph(act);
const clock = createClock(act);
const sceneView = createSceneView(act, clock);
const composer = createComposer(act);
const autosave = watchAutosave(act);
let hasUnsavedScene = false;

/** Python's copy of its state, held unread for a restart. @type {Map<string, Uint8Array>} */
const recoveryCopy = new Map();
let lastDeathMs = -Infinity;

/** @type {Record<string, (payload: any) => unknown>} */
const handlers = {
  ...createTranscript(morph),
  ...createPopups(morph),
  ...sceneView.handlers,
  ...createAgents(act),
  ...createModel(act),
  ...createSharedFiles(act),
  region: ({ id, html }) => morph(byId(id), html.trim()),
  focus: (id) => byId(id)?.focus(),
  busy: composer.setBusy,
  saved: autosave.saved,
  chartToPng,
  chartToSvg,
  download,
  filePiece,
  fileEnd,
  print: printReport,
  preview: previewReport,
  copyRich,
  navigate,
  copy: (text) => navigator.clipboard.writeText(text),
  ping() {},
  zone: setZone,
  timeZone: () => Intl.DateTimeFormat().resolvedOptions().timeZone,
  position: devicePosition,
  persist: async () => (await navigator.storage?.persist()) ?? false,
  async storage() {
    const { usage = 0, quota = 0 } = (await navigator.storage?.estimate().catch(() => {})) ?? {};
    return { usage, quota, persisted: (await navigator.storage?.persisted()) ?? false };
  },
  shell({ unsaved, theme }) {
    hasUnsavedScene = unsaved;
    if (document.documentElement.dataset.theme === theme) return;
    document.documentElement.dataset.theme = theme;
    sceneView.refreshTheme();
  },
  downloaded: (bytes) => showBanner(`Starting Python… ${(bytes / 1e6).toFixed(0)} MB`),
  keep(changes) {
    for (const [name, data] of Object.entries(changes)) {
      if (data) recoveryCopy.set(name, data);
      else recoveryCopy.delete(name);
    }
  },
  died(reason) {
    const isRepeat = performance.now() - lastDeathMs < SHORTEST_LIFE_MS;
    lastDeathMs = performance.now();
    if (!isRepeat) return restart(reason);
    return showBanner(`Python stopped again: ${reason}`, { Restart: () => restart(reason) });
  },
};
let python = startPython(handlers);

/** @param {string} reason */
function restart(reason) {
  showBanner("Python stopped. Restarting it…");
  const kept = Object.fromEntries(recoveryCopy);
  python = startPython(handlers).then(async (fresh) => {
    await fresh.request("revive", { kept, reason });
    return fresh;
  });
  python.then(
    () => {
      hideBanner();
      dispatchEvent(new Event("hashchange"));
    },
    (error) =>
      showBanner(`Python could not restart: ${messageOf(error)}`, { Retry: () => restart(reason) }),
  );
}

const ready = python.then(() => {
  hideBanner();
  composer.start();
  watchOffline({
    onReady: () => byId("offline").replaceChildren("Ready offline"),
    onFailure: () => byId("offline").replaceChildren("Online only"),
    onUpdate: (apply) =>
      showBanner(
        "A new version is ready. Reloading clears the conversation and an unsaved scene.",
        { Reload: apply, Later: hideBanner },
      ),
  });
});
ready.catch((error) =>
  showBanner(`Subpoint could not start: ${messageOf(error)}`, { Retry: composer.reload }),
);

watchRoute(act);
watchMenus();
suggestZones();
watchEvents(act);
watchPalette(act);
watchFiles(act);
watchShortcuts(act, clock);
watchSky(act, clock);
addEventListener("beforeunload", (event) => {
  if (hasUnsavedScene || autosave.isPending()) event.preventDefault();
});

/** The scripting API. */
const subpoint = {
  ready,
  /** @param {string} name @param {object} [args] */
  call: (name, args = {}) => request("call", { name, arguments: args }),
  /** @param {string} text */
  ask: (text) => request("ask", { text: text ?? "" }),
  cancel: () => request("cancel").then(() => {}),
  /** @param {object} settings */
  configure: (settings) => request("configure", settings).then(() => {}),
};
Object.assign(window, { subpoint: Object.freeze(subpoint) });
