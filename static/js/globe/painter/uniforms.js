// The values that all of the globe's shaders share.
import { ShaderMaterial } from "three";

/** @typedef {Record<string, import("three").IUniform>} Uniforms */

/** @param {import("../theme.js").Theme} theme @returns {Uniforms} */
export const createUniforms = (theme) => ({
  ...Object.fromEntries(Object.entries(theme).map(([name, value]) => [name, { value }])),
  elapsed: { value: 0 },
  spin: { value: [1, 0] },
  sun: { value: [1, 0, 0] },
  screen: { value: [1, 1] },
  pixelRatio: { value: 1 },
});

/**
 * Layers are painted over each other, in the order of the scene.
 * @param {import("three").ShaderMaterialParameters} parameters
 */
export const layerMaterial = (parameters) =>
  new ShaderMaterial({ transparent: true, depthTest: false, depthWrite: false, ...parameters });
