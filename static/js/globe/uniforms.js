// The values that all of the globe's shaders share.
import { ShaderMaterial, Vector2, Vector3 } from "three";
import { colourOf, SERIES_TOKENS } from "../colours.js";

const TOKENS = {
  space: "--globe-space",
  ocean: "--globe-ocean",
  land: "--globe-land",
  shore: "--globe-coast",
  grid: "--globe-grid",
  night: "--globe-night",
  air: "--globe-air",
  accent: "--accent",
  danger: "--danger",
  link: "--link",
};

/** @typedef {Record<string, import("three").IUniform>} Uniforms */

/** @returns {Uniforms} */
export const createUniforms = () => ({
  ...Object.fromEntries(Object.keys(TOKENS).map((name) => [name, { value: new Vector3() }])),
  series: { value: SERIES_TOKENS.map(() => new Vector3()) },
  elapsed: { value: 0 },
  spin: { value: new Vector2(1, 0) },
  sun: { value: new Vector3(1, 0, 0) },
  screen: { value: new Vector2(1, 1) },
  pixelRatio: { value: 1 },
});

/** Colours stay in sRGB throughout, so they match the page's. */
export function readTheme(/** @type {Uniforms} */ uniforms, /** @type {Element} */ element) {
  const read = (/** @type {string} */ token) =>
    new Vector3(...colourOf(element, token)).divideScalar(255);
  for (const [name, token] of Object.entries(TOKENS)) uniforms[name].value.copy(read(token));
  uniforms.series.value = SERIES_TOKENS.map(read);
}

/**
 * Layers are painted over each other, in the order of the scene.
 * @param {import("three").ShaderMaterialParameters} parameters
 */
export const layerMaterial = (parameters) =>
  new ShaderMaterial({ transparent: true, depthTest: false, depthWrite: false, ...parameters });
