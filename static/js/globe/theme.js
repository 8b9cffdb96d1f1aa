// The globe's colours, which come from the page's tokens.
import { colourOf, SERIES_TOKENS } from "../colours.js";

const TOKENS = {
  space: "--globe-space",
  ocean: "--globe-ocean",
  land: "--globe-land",
  shore: "--globe-coast",
  grid: "--globe-grid",
  night: "--globe-night",
  air: "--globe-air",
  ink: "--text",
  accent: "--accent",
  danger: "--danger",
  link: "--link",
};

/** @typedef {ReturnType<typeof readTheme>} Theme */

/** Reads the globe's colours, in sRGB to match the page's. @param {Element} element */
export function readTheme(element) {
  const read = (/** @type {string} */ token) => colourOf(element, token).map((part) => part / 255);
  return {
    ...Object.fromEntries(Object.entries(TOKENS).map(([name, token]) => [name, read(token)])),
    series: SERIES_TOKENS.flatMap(read),
  };
}
