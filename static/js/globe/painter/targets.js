// Every imaging target as one hollow square on the ground.
import { BufferAttribute, BufferGeometry, Points } from "three";
import { targetSize } from "../motion.js";
import { OCCLUSION_GLSL } from "./glsl.js";
import { layerMaterial } from "./uniforms.js";

const vertexShader = `
${OCCLUSION_GLSL}
uniform float size, pixelRatio;

void main() {
  vec3 point = 1.001 * normalize(position);
  gl_Position = behindEarth(point) ? vec4(2.0, 2.0, 2.0, 1.0) : projectionMatrix * viewMatrix * vec4(point, 1.0);
  gl_PointSize = size * pixelRatio;
}`;

const fragmentShader = `
uniform vec3 ink;
uniform float size;

void main() {
  vec2 offset = abs(gl_PointCoord - 0.5) * size;
  gl_FragColor = vec4(ink, max(offset.x, offset.y) > 0.5 * size - 1.1 ? 0.8 : 0.0);
}`;

/** @param {import("./uniforms.js").Uniforms} shared */
export function createTargets(shared) {
  const size = { value: 6 };
  const material = layerMaterial({ uniforms: { ...shared, size }, vertexShader, fragmentShader });
  const object = new Points(new BufferGeometry(), material);
  object.visible = false;

  return {
    object,

    /** @param {Float32Array} targets x, y and z of each */
    set(targets) {
      object.geometry.dispose();
      object.geometry = new BufferGeometry().setAttribute(
        "position",
        new BufferAttribute(targets, 3),
      );
      object.visible = targets.length > 0;
      size.value = targetSize(targets.length / 3);
    },
  };
}
