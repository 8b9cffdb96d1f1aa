// The HTML over the globe: gateways, named places and marked satellites.
import { localTime } from "../zone.js";
import { onGround } from "./motion.js";

/**
 * @typedef {string | number} Id
 * @typedef {{name: string, lat_deg: number, lon_deg: number}} Place
 * @typedef {[number | null, number | null]} Outage in Unix seconds; null is open-ended
 * @typedef {Place & {id: Id, injected?: boolean, outages?: Outage[]}} Gateway
 * @typedef {{kind: "satellite" | "gateway", id: Id, name: string, pinned?: boolean}} Mark
 * @typedef {{node: HTMLElement, text: HTMLElement, point: import("./motion.js").Point | null}} Label
 * @typedef {{left: number, right: number, top: number, bottom: number}} Box
 */

const MOST_NAMES = 60;
const MOST_SATELLITE_LABELS = 24;
const CROWD = 100;
// The text's size is estimated: measuring it would lay out the page in every frame.
const [LETTER_PX, LINE_PX, GAP_PX, MARKER_PX] = [6.8, 16, 10, 5];

/** @param {"button" | "span"} tag @param {string} kind @param {string} name @returns {Label} */
function createLabel(tag, kind, name) {
  const [node, text] = [document.createElement(tag), document.createElement("span")];
  node.className = `globe-label globe-${kind}`;
  text.textContent = name;
  node.append(text);
  return { node, text, point: null };
}

/** @param {Gateway} gateway @param {number} time_s @returns {{state: string, name: string}} */
function statusOf({ name, injected, outages = [] }, time_s) {
  const title = injected ? `${name} (what-if)` : name;
  const left = outages.filter(([, end]) => end === null || end > time_s);
  const next_s = Math.min(...left.map(([start]) => start ?? -Infinity));
  if (next_s === Infinity) return { state: "up", name: title };
  if (next_s <= time_s) return { state: "down", name: `${title} · DOWN` };
  const { text, label } = localTime(next_s);
  const when = next_s - time_s < 86_400 ? `${text.slice(11, 16)} ${label}` : text.slice(0, 10);
  return { state: "outage-ahead", name: `${title} · outage ${when}` };
}

/** @param {Box} a @param {Box} b */
const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Ranks a label where names compete for room. The lowest goes first. @param {Label} label */
const rank = ({ node: { dataset } }) => (dataset.mark ? 0 : dataset.state === "up" ? 2 : 1);

/** @param {HTMLElement} layer */
export function createLabels(layer) {
  /** @type {(Label & {gateway: Gateway})[]} */
  let gateways = [];
  /** @type {Label[]} */
  let places = [];
  /** @type {(Label & {id: Id})[]} */
  let satellites = [];
  /** @type {Mark[]} */
  let marks = [];

  /** @template {Label} T @param {Label[]} old @param {T[]} fresh */
  function swap(old, fresh) {
    for (const { node } of old) if (!fresh.some((label) => label.node === node)) node.remove();
    for (const { node } of fresh) if (!node.isConnected) layer.append(node);
    return fresh;
  }

  /** @param {Label} label @param {Mark | undefined} mark */
  function showMark({ node }, mark) {
    if (mark) node.dataset.mark = mark.pinned ? "pinned" : "selected";
    else delete node.dataset.mark;
  }

  /** Keeps one mark for each subject. A pin outranks a selection. @param {Mark["kind"]} kind */
  function marksOf(kind) {
    const ofKind = marks.filter((mark) => mark.kind === kind);
    return new Map([...ofKind, ...ofKind.filter((m) => m.pinned)].map((mark) => [mark.id, mark]));
  }

  function markGateways() {
    const marked = marksOf("gateway");
    for (const label of gateways) showMark(label, marked.get(label.gateway.id));
  }

  /** @param {Label & {gateway: Gateway}} label @param {number} time_s @returns {boolean} changed */
  function showStatus({ node, text, gateway }, time_s) {
    const { state, name } = statusOf(gateway, time_s);
    if (node.ariaLabel === name) return false;
    node.dataset.state = state;
    node.ariaLabel = text.textContent = name;
    return true;
  }

  return {
    /** @param {Gateway[]} fresh @param {number} time_s */
    setGateways(fresh, time_s) {
      // A button that is replaced between press and release would lose the click.
      const known = new Map(gateways.map((label) => [label.gateway.id, label]));
      const labels = fresh.map((gateway) => {
        const base = known.get(gateway.id) ?? createLabel("button", "gateway", "");
        const label = { ...base, gateway, point: onGround(gateway) };
        Object.assign(label.node, { type: "button", tabIndex: -1 });
        label.node.dataset.gateway = String(gateway.id);
        label.node.toggleAttribute("data-injected", Boolean(gateway.injected));
        showStatus(label, time_s);
        return label;
      });
      gateways = swap(gateways, labels);
      layer.toggleAttribute("data-crowded", fresh.length > CROWD);
      markGateways();
    },

    /** @param {Place[]} fresh */
    setPlaces(fresh) {
      places = swap(
        places,
        fresh.map((at) => ({ ...createLabel("span", "place", at.name), point: onGround(at) })),
      );
    },

    /** @param {Mark[]} fresh */
    setMarks(fresh) {
      marks = fresh;
      const pinnedFirst = [...marksOf("satellite").values()]
        .sort((a, b) => Number(b.pinned ?? false) - Number(a.pinned ?? false))
        .slice(0, MOST_SATELLITE_LABELS);
      const labels = pinnedFirst.map((mark) => {
        const label = createLabel("span", "satellite", mark.name);
        label.node.dataset.satellite = String(mark.id);
        showMark(label, mark);
        return { ...label, id: mark.id };
      });
      satellites = swap(satellites, labels);
      markGateways();
    },

    /** @param {EventTarget | null} target */
    gatewayAt: (target) =>
      gateways.find(({ node }) => target instanceof Node && node.contains(target))?.gateway,

    /** @param {number} time_s @returns {boolean} whether any gateway's status changed */
    followClock: (time_s) =>
      gateways.filter((label) => label.gateway.outages?.length && showStatus(label, time_s))
        .length > 0,

    /** Whether any label moves while the camera is still. */
    moving: () => satellites.length > 0,

    /**
     * @param {import("./view.js").View} view
     * @param {(id: Id) => Label["point"]} locate a satellite's Earth-fixed place
     */
    arrange(view, locate) {
      for (const label of satellites) label.point = locate(label.id);
      const shown = [];
      for (const label of [...satellites, ...places, ...gateways]) {
        const at = label.point && view.toScreen(label.point);
        label.node.hidden = !at;
        if (!at) continue;
        label.node.style.translate = `${at.x.toFixed(1)}px ${at.y.toFixed(1)}px`;
        shown.push({ label, ...at });
      }
      /** @type {Box[]} */
      const markers = shown.map(({ x, y }) => ({
        left: x - MARKER_PX,
        right: x + MARKER_PX,
        top: y - MARKER_PX,
        bottom: y + MARKER_PX,
      }));
      /** @type {Box[]} */
      const names = [];
      for (const { label, x, y } of shown.sort((a, b) => rank(a.label) - rank(b.label))) {
        const width = LETTER_PX * (label.text.textContent ?? "").length + 8;
        const obstacles = rank(label) < 2 ? [names] : [names, markers];
        const [top, bottom] = [y - LINE_PX / 2, y + LINE_PX / 2];
        const free = [
          { side: "right", left: x + GAP_PX, right: x + GAP_PX + width, top, bottom },
          { side: "left", left: x - GAP_PX - width, right: x - GAP_PX, top, bottom },
        ].find(
          (box) =>
            names.length < MOST_NAMES &&
            box.left >= 0 &&
            box.right <= view.width &&
            !obstacles.some((boxes) => boxes.some((other) => overlap(box, other))),
        );
        if (free) names.push(free);
        const side = free?.side ?? "none";
        if (label.node.dataset.side !== side) label.node.dataset.side = side;
      }
    },
  };
}
