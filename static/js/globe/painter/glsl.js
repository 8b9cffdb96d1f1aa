// Functions that several shaders use.
import { KEPLER_STEPS } from "../motion.js";

export const MOTION_GLSL = `
uniform float elapsed;
uniform vec2 spin;

vec3 temeToEarthFixed(vec3 p) {
  return vec3(spin.x * p.x + spin.y * p.y, spin.x * p.y - spin.y * p.x, p.z);
}

vec3 coast(vec3 r, vec3 v) {
  float radius = length(r);
  float alpha = max(2.0 / radius - dot(v, v), 1e-3);
  float rate = alpha * sqrt(alpha);
  float eCos = 1.0 - radius * alpha, eSin = dot(r, v) * sqrt(alpha);
  float turn = rate * elapsed, c = cos(turn), s = sin(turn);
  for (int i = 0; i < ${KEPLER_STEPS}; i++) {
    float miss = turn - eCos * s + eSin * (1.0 - c) - rate * elapsed;
    if (abs(miss) < 1e-5) break;
    turn -= clamp(miss / (1.0 - eCos * c + eSin * s), -0.7, 0.7);
    c = cos(turn);
    s = sin(turn);
  }
  return (1.0 - (1.0 - c) / (radius * alpha)) * r + (elapsed - (turn - s) / rate) * v;
}`;

/** The Earth is a unit sphere that no depth buffer knows of: each layer asks what it hides. */
export const OCCLUSION_GLSL = `
bool behindEarth(vec3 point) {
  vec3 ray = point - cameraPosition;
  float nearest = -dot(cameraPosition, ray) / dot(ray, ray);
  return nearest > 0.0 && nearest < 1.0 && length(cameraPosition + nearest * ray) < 1.0;
}`;
