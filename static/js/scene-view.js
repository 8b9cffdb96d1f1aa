// Keeps the globe supplied: asks Python for a frame when the scene or the clock has moved on.
import { byId } from "./dom.js";
import { createProjections } from "./projections.js";

const CHECK_MS = 250;
const FRAME_EVERY_S = 5;
/** Frames may take at most one part in this many of Python's time. */
const SPARING = 6;

/** @param {import("./dom.js").Act} act @param {import("./clock.js").Clock} clock */
export function createSceneView(act, clock) {
  /** While Python has yet to hear of a move, the camera that it sends is an older one. */
  let unheardMoves = 0;
  const { tell, show } = createProjections({
    now: clock.shown,
    onPick: (kind, id, { shiftKey }) => act("pick", { kind, id, extend: shiftKey }),
    async onCamera(pose) {
      unheardMoves++;
      await act("camera_moved", pose);
      unheardMoves--;
    },
    describe: (kind, id) => act("describe", { kind, id }),
  });

  let [frame_s, restUntilMs, revision, shownRevision, isAsking] = [0, 0, 0, 0, false];

  async function refresh() {
    const isOld =
      Math.abs(clock.shown() - frame_s) > FRAME_EVERY_S && performance.now() > restUntilMs;
    const isSeen = !document.hidden && byId("globe").offsetWidth > 0;
    if (isAsking || !revision || !isSeen || (revision === shownRevision && !isOld)) return;
    const [asked, askedMs] = [revision, performance.now()];
    isAsking = true;
    const frame = await act("frame");
    isAsking = false;
    restUntilMs = performance.now() + Math.min(2000, SPARING * (performance.now() - askedMs));
    [frame_s, shownRevision] = [frame?.time_s ?? clock.shown(), asked];
    if (frame) tell("frame", (view) => view.setFrame(frame));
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
    assets({ fleet, gateways, targets }) {
      changed();
      tell("targets", (view) => view.setTargets(targets));
      tell("fleet", (view) => view.setFleet(fleet));
      tell("gateways", (view) => view.setGateways(gateways));
    },
    marks(marks) {
      changed();
      tell("marks", (view) => view.setMarks(marks));
    },
    layers(overlay) {
      changed();
      tell("overlay", (view) => view.setOverlay(overlay));
    },
    projection(projection) {
      changed();
      show(projection);
    },
    camera(pose) {
      if (!unheardMoves) tell("camera", (view) => view.flyTo(pose));
    },
  };

  return { handlers, refreshTheme: () => tell("theme", (view) => view.refreshTheme()) };
}
