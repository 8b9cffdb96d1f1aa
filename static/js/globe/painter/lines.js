// Smooth lines of any width: links, orbits and overlay paths. WebGL's own are one rough pixel.
import {
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
} from "three";
import { EARTH_RADIUS_KM } from "../motion.js";
import { MOTION_GLSL, OCCLUSION_GLSL } from "./glsl.js";
import { layerMaterial } from "./uniforms.js";

/** A segment is nine numbers: its start, its end, and its end's velocity. */
const SEGMENT = 9;
const CORNERS = [0, -1, 0, 1, 1, -1, 1, 1];
const TRIANGLES = [0, 1, 2, 2, 1, 3];

/** How each kind of segment finds its Earth-fixed ends, `a` and `b`. */
const ENDS = {
  earthFixed: "",
  teme: "a = temeToEarthFixed(a); b = temeToEarthFixed(b);",
  // A link ends when its satellite sets, even if the next frame is late.
  link: "b = temeToEarthFixed(coast(b, velocity)); if (dot(b - a, a) < 0.0) return;",
};

const vertexShader = (/** @type {string} */ ends) => `
${MOTION_GLSL}
uniform vec2 screen;
uniform float width, pixelRatio;
attribute vec3 end, velocity;
attribute vec2 corner;
varying vec3 point;
varying vec2 side;
const float NEAR = 0.01;

void main() {
  gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
  vec3 a = position, b = end;
  ${ends}
  mat4 toClip = projectionMatrix * viewMatrix;
  float depthA = (toClip * vec4(a, 1.0)).w, depthB = (toClip * vec4(b, 1.0)).w;
  if (max(depthA, depthB) < NEAR) return;
  if (depthA < NEAR) a = mix(a, b, (NEAR - depthA) / (depthB - depthA));
  if (depthB < NEAR) b = mix(b, a, (NEAR - depthB) / (depthA - depthB));
  vec4 clipA = toClip * vec4(a, 1.0), clipB = toClip * vec4(b, 1.0);
  vec2 along = normalize((clipB.xy / clipB.w - clipA.xy / clipA.w) * screen + 1e-6);
  float reach = corner.y * (0.5 * width * pixelRatio + 1.0);
  point = mix(a, b, corner.x);
  gl_Position = mix(clipA, clipB, corner.x);
  gl_Position.xy += 2.0 * reach * vec2(-along.y, along.x) / screen * gl_Position.w;
  // Dividing these later undoes the perspective, and leaves a distance in pixels.
  side = vec2(reach, 1.0) * gl_Position.w;
}`;

const fragmentShader = `
${OCCLUSION_GLSL}
uniform vec3 colour;
uniform float width, pixelRatio, strength;
varying vec3 point;
varying vec2 side;

void main() {
  float cover = clamp(0.5 * width * pixelRatio + 0.5 - abs(side.x / side.y), 0.0, 1.0);
  gl_FragColor = vec4(colour, behindEarth(point) ? 0.0 : cover * strength);
}`;

/**
 * @param {import("./uniforms.js").Uniforms} shared
 * @param {{kind: keyof typeof ENDS, colour: string, width: number}} style `colour` names a shared uniform
 */
export function createLines(shared, { kind, colour, width }) {
  const strength = { value: 1 };
  const material = layerMaterial({
    uniforms: { ...shared, colour: shared[colour], width: { value: width }, strength },
    vertexShader: vertexShader(ENDS[kind]),
    fragmentShader,
    side: DoubleSide,
    forceSinglePass: true,
  });
  const object = new Mesh(new BufferGeometry(), material);
  object.visible = false;

  return {
    object,

    /** @param {number[]} segments @param {number} opacity */
    set(segments, opacity) {
      const [count, stride] = [segments.length / SEGMENT, SEGMENT + 2];
      const vertices = new Float32Array(4 * count * stride);
      for (let vertex = 0; vertex < 4 * count; vertex++) {
        const [from, to] = [(vertex >> 2) * SEGMENT, vertex * stride];
        for (let part = 0; part < SEGMENT; part++) vertices[to + part] = segments[from + part];
        vertices[to + SEGMENT] = CORNERS[2 * (vertex % 4)];
        vertices[to + SEGMENT + 1] = CORNERS[2 * (vertex % 4) + 1];
      }
      const indices = new Uint32Array(6 * count).map(
        (_, at) => 4 * Math.floor(at / 6) + TRIANGLES[at % 6],
      );
      const buffer = new InterleavedBuffer(vertices, stride);
      object.geometry.dispose();
      object.geometry = new BufferGeometry()
        .setIndex(new BufferAttribute(indices, 1))
        .setAttribute("position", new InterleavedBufferAttribute(buffer, 3, 0))
        .setAttribute("end", new InterleavedBufferAttribute(buffer, 3, 3))
        .setAttribute("velocity", new InterleavedBufferAttribute(buffer, 3, 6))
        .setAttribute("corner", new InterleavedBufferAttribute(buffer, 2, 9));
      object.visible = count > 0;
      strength.value = opacity;
    },
  };
}

/** @param {Float32Array[]} polylines x, y, z in km; a NaN breaks the line */
export function polylineSegments(polylines) {
  const segments = [];
  for (const line of polylines) {
    for (let at = 0; at + 6 <= line.length; at += 3) {
      if (!Number.isFinite(line[at] + line[at + 3])) continue;
      for (const first of [at, at + 3]) {
        // Near the poles the real ground lies inside our round Earth.
        const radius = Math.hypot(line[first], line[first + 1], line[first + 2]);
        const scale = Math.max(1 / EARTH_RADIUS_KM, 1.001 / radius);
        segments.push(line[first] * scale, line[first + 1] * scale, line[first + 2] * scale);
      }
      segments.push(0, 0, 0);
    }
  }
  return segments;
}

/**
 * @param {Int32Array} links pairs of a gateway's index and a satellite's
 * @param {import("../motion.js").Point[]} gateways
 * @param {Float32Array} states scaled
 */
export function linkSegments(links, gateways, states) {
  const segments = [];
  for (let at = 0; at < links.length; at += 2) {
    const state = states.subarray(6 * links[at + 1], 6 * links[at + 1] + 6);
    const gateway = gateways[links[at]];
    if (gateway && state.some(Boolean)) segments.push(...gateway, ...state);
  }
  return segments;
}
