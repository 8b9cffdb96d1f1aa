// The wheel over a plan's timeline: with Ctrl (or a pinch) it zooms, and sideways it pans.

const SEND_EVERY_MS = 120;

/**
 * @param {HTMLElement} timeline
 * @param {(action: string, payload: Record<string, unknown>) => unknown} act
 */
export function followWheel(timeline, act) {
  /** @type {{zoom: number, pan: number, about: number} | undefined} */
  let pending;

  function send() {
    if (pending && timeline.querySelector(".plan")) act("move_plan", pending);
    pending = undefined;
  }

  /** @param {WheelEvent} event */
  function onWheel(event) {
    const lanes = timeline.querySelector(".plan .lanes");
    const zooms = event.ctrlKey || event.metaKey;
    const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (!lanes || !(zooms || isSideways)) return;
    event.preventDefault();
    const { left, width } = lanes.getBoundingClientRect();
    if (!pending) setTimeout(send, SEND_EVERY_MS);
    pending ??= {
      zoom: 1,
      pan: 0,
      about: Math.min(1, Math.max(0, (event.clientX - left) / width)),
    };
    if (zooms) pending.zoom *= 2 ** (-Math.max(-50, Math.min(50, event.deltaY)) / 70);
    else pending.pan += (event.deltaX || event.deltaY) / width;
  }

  timeline.addEventListener("wheel", onWheel, { passive: false });
}
