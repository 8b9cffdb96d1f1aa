// The operator's time zone, as the offsets that Python sent for the years around the clock.
import { byId } from "./dom.js";

/** The start, offset in seconds and label of each stretch. @type {[number, number, string][]} */
let stretches = [[0, 0, "UTC"]];

/** @param {typeof stretches} fresh */
export function setZone(fresh) {
  stretches = fresh;
}

/** Returns a time as "2026-07-24 04:00:00", with its zone's label. @param {number} time_s */
export function localTime(time_s) {
  const [, offset_s, label] = stretches.findLast(([from_s]) => from_s <= time_s) ?? stretches[0];
  const text = new Date((time_s + offset_s) * 1000).toISOString().slice(0, 19).replace("T", " ");
  return { text, label };
}

/** Fills the list of zones that Settings suggests, when its field is first used. */
export function suggestZones() {
  addEventListener("focusin", ({ target }) => {
    const list = byId("time-zones");
    if (target instanceof HTMLInputElement && target.list === list && !list.children.length) {
      list.append(
        ...["UTC", ...Intl.supportedValuesOf("timeZone")].map((name) => new Option(name)),
      );
    }
  });
}
