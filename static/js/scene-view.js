// Keeps the globe supplied: asks Python for a frame when the scene or the clock has moved on.
import { byId } from "./dom.js";

const CHECK_MS = 250;
const FRAME_EVERY_S = 5;
/** Frames may take at most one part in this many of Python's time. */
const SPARING = 6;

/** @param {import("./dom.js").Act} act @param {import("./clock.js").Clock} clock */
export function createSceneView(act, clock) {
  /** @type {Promise<import("./globe/index.js").Globe | null>} */
  const globe = import("./globe/index.js")
    .then(({ createGlobe }) =>
      createGlobe(byId("globe"), {
        now: clock.now,
        onPick: (kind, id) => act("pick", { kind, id }),
        onCamera: (pose) => act("camera_moved", pose),
        describe: (kind, id) => act("describe", { kind, id }),
      }),
    )
    .catch(() => null);
  globe.then((made) => byId("globe").classList.toggle("without-webgl", !made));

  let [frame_s, restUntilMs, revision, shownRevision, isAsking] = [0, 0, 0, 0, false];

  async function refresh() {
    const isOld =
      Math.abs(clock.now() - frame_s) > FRAME_EVERY_S && performance.now() > restUntilMs;
    const isSeen = !document.hidden && !byId("console").hidden;
    if (isAsking || !revision || !isSeen || (revision === shownRevision && !isOld)) return;
    const [asked, askedMs] = [revision, performance.now()];
    isAsking = true;
    const frame = await act("frame");
    isAsking = false;
    restUntilMs = performance.now() + Math.min(2000, SPARING * (performance.now() - askedMs));
    [frame_s, shownRevision] = [frame?.time_s ?? clock.now(), asked];
    if (frame) (await globe)?.setFrame(frame);
  }
  setInterval(refresh, CHECK_MS);

  function changed() {
    revision++;
    setTimeout(refresh);
  }

  /** @type {Record<string, (payload: any) => unknown>} */
  const handlers = {
    clock(state) {
      clock.set(state);
      changed();
    },
    async assets({ fleet, gateways }) {
      changed();
      const made = await globe;
      made?.setFleet(fleet);
      made?.setGateways(gateways);
    },
    async marks(marks) {
      changed();
      (await globe)?.setMarks(marks);
    },
    camera: async (pose) => (await globe)?.flyTo(pose),
    overlay: async (overlay) => (await globe)?.setOverlay(overlay),
  };
  return { handlers, refreshTheme: async () => (await globe)?.refreshTheme() };
}
