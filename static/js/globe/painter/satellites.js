// Every satellite as one point, moved on the GPU.
import {
  BufferAttribute,
  BufferGeometry,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  Points,
} from "three";
import { MOTION_GLSL, OCCLUSION_GLSL } from "./glsl.js";
import { layerMaterial } from "./uniforms.js";

const [MARKED, DOWN] = [1, 2];

const vertexShader = `
${MOTION_GLSL}
${OCCLUSION_GLSL}
uniform vec3 series[8], accent, danger;
uniform float size, pixelRatio;
attribute vec3 velocity;
attribute vec2 look;
varying vec3 colour;
varying float radius, crossed;

void main() {
  vec3 point = temeToEarthFixed(coast(position, velocity));
  bool hidden = position == vec3(0.0) || behindEarth(point);
  gl_Position = hidden ? vec4(2.0, 2.0, 2.0, 1.0) : projectionMatrix * viewMatrix * vec4(point, 1.0);
  crossed = float(look.y == ${DOWN}.0);
  bool marked = look.y == ${MARKED}.0;
  colour = crossed > 0.5 ? danger : marked ? accent : series[int(look.x)];
  radius = 0.5 * pixelRatio * (crossed > 0.5 ? size + 4.0 : marked ? size + 2.0 : size);
  gl_PointSize = 2.0 * radius + 1.0;
}`;

const fragmentShader = `
uniform float pixelRatio;
varying vec3 colour;
varying float radius, crossed;

void main() {
  vec2 offset = abs(gl_PointCoord - 0.5) * (2.0 * radius + 1.0);
  float inside = crossed > 0.5 ? pixelRatio - abs(offset.x - offset.y) : radius - length(offset);
  gl_FragColor = vec4(colour, clamp(inside + 0.5, 0.0, 1.0));
}`;

/** @param {import("./uniforms.js").Uniforms} shared */
export function createSatellites(shared) {
  const size = { value: 4 };
  const material = layerMaterial({ uniforms: { ...shared, size }, vertexShader, fragmentShader });
  const object = new Points(new BufferGeometry(), material);
  let count = 0;

  return {
    object,

    /**
     * @param {Float32Array} states scaled, six for each satellite
     * @param {Uint16Array} groups
     * @param {Iterable<number>} marked indices
     * @param {Iterable<number>} down indices
     */
    set(states, groups, marked, down) {
      count = states.length / 6;
      const looks = new Uint8Array(2 * count);
      for (let index = 0; index < count; index++) looks[2 * index] = groups[index] % 8;
      for (const index of marked) looks[2 * index + 1] = MARKED;
      for (const index of down) looks[2 * index + 1] = DOWN;
      const buffer = new InterleavedBuffer(states, 6);
      object.geometry.dispose();
      object.geometry = new BufferGeometry()
        .setAttribute("position", new InterleavedBufferAttribute(buffer, 3, 0))
        .setAttribute("velocity", new InterleavedBufferAttribute(buffer, 3, 3))
        .setAttribute("look", new BufferAttribute(looks, 2));
    },

    /** Dots shrink as they crowd, so that a large fleet never hides the map. */
    fitTo(/** @type {number} */ kmPerPixel) {
      size.value = Math.max(1.5, Math.min(4.5, 1100 / kmPerPixel ** 0.6 / Math.sqrt(count) + 0.4));
    },
  };
}
