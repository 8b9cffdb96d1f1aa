// The Earth, its air and the space around it, traced in one pass. That gives a smooth limb and thin
// lines at any zoom, with no geometry and no multisampling.
import { geoEquirectangular, geoPath } from "d3-geo";
import {
  CanvasTexture,
  DataTexture,
  Mesh,
  PlaneGeometry,
  RedFormat,
  RepeatWrapping,
  Texture,
} from "three";
import { feature } from "topojson-client";
import { layerMaterial } from "./uniforms.js";

const MAP_WIDTH = 4096;

const vertexShader = `
varying vec3 sight;
void main() {
  vec2 spread = position.xy / vec2(projectionMatrix[0][0], projectionMatrix[1][1]);
  sight = vec3(spread, -1.0) * mat3(viewMatrix);
  gl_Position = vec4(position.xy, 0.0, 1.0);
}`;

const fragmentShader = `
uniform vec3 space, ocean, land, shore, grid, night, air, sun;
uniform sampler2D landMap, heatMap;
uniform float pixelRatio;
uniform bool heated;
varying vec3 sight;
const float PI = 3.14159265;

float stroke(float offset, float perPixel, float width) {
  return clamp(0.5 + 0.5 * width * pixelRatio - abs(offset) / max(perPixel, 1e-7), 0.0, 1.0);
}

vec3 surface(vec3 point, float facing) {
  vec2 map = vec2(atan(point.y, point.x) / (2.0 * PI), asin(clamp(point.z, -1.0, 1.0)) / PI) + 0.5;
  vec2 across = dFdx(map), up = dFdy(map);
  across.x -= round(across.x);
  up.x -= round(up.x);

  // A slightly blurred map has a smoother contour.
  float dry = textureGrad(landMap, map, 1.4 * across, 1.4 * up).r;
  float slope = length(vec2(dFdx(dry), dFdy(dry)));
  vec3 colour = mix(ocean, land, clamp((dry - 0.5) / max(slope, 1e-4) + 0.5, 0.0, 1.0));
  if (heated) {
    vec4 heat = textureLod(heatMap, map, 0.0);
    colour = mix(colour, heat.rgb, 0.85 * heat.a);
  }

  vec2 cells = vec2(24.0, 12.0);
  vec2 offset = fract(map * cells + 0.5) - 0.5;
  vec2 perPixel = sqrt(across * across + up * up) * cells;
  float meridian = stroke(offset.x, perPixel.x, 0.8) * step(abs(map.y - 0.5), 5.0 / 12.0);
  float parallel = stroke(offset.y, perPixel.y, abs(map.y - 0.5) < 0.02 ? 1.6 : 0.8);
  colour = mix(colour, grid, 0.4 * max(meridian, parallel) * smoothstep(0.0, 0.3, facing));

  // A heat map's colours must match its legend, so the night does not dim them.
  float height = dot(point, sun);
  if (!heated) colour *= mix(night, vec3(1.0), smoothstep(-0.1, 0.03, height));
  float coastline = stroke(dry - 0.5, slope, 1.1) * smoothstep(0.0, 0.25, facing);
  colour = mix(colour, shore, coastline * mix(0.55, 0.9, smoothstep(-0.1, 0.03, height)));
  return mix(colour, air, 0.3 * stroke(height, fwidth(height), 1.0));
}

void main() {
  vec3 ray = normalize(sight);
  vec3 nearest = cameraPosition - dot(cameraPosition, ray) * ray;
  float miss = length(nearest);
  float edge = fwidth(miss);
  vec3 colour = space;
  if (miss < 1.2) {
    float lit = mix(0.35, 1.0, smoothstep(-0.35, 0.35, dot(nearest, sun)));
    float above = max(miss - 1.0, 0.0);
    colour = mix(space, air, lit * (0.4 * exp(-above * 70.0) + 0.14 * pow(1.0 - above * 5.0, 5.0)));
    if (miss < 1.0 + 4.0 * edge) {
      float facing = sqrt(max(1.0 - miss * miss, 0.0));
      vec3 ground = surface(normalize(nearest - facing * ray), facing);
      ground = mix(ground, air, 0.5 * lit * pow(1.0 - facing, 3.5));
      colour = mix(colour, ground, clamp((1.0 - miss) / edge + 0.5, 0.0, 1.0));
    }
  }
  gl_FragColor = vec4(colour, 1.0);
}`;

async function drawLand() {
  /** @type {any} */
  const atlas = (await import("world-atlas/land-50m.json")).default;
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [MAP_WIDTH, MAP_WIDTH / 2];
  // On the CPU, a canvas keeps its picture when the GPU is lost.
  const pen = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { alpha: false, willReadFrequently: true })
  );
  const projection = geoEquirectangular()
    .scale(MAP_WIDTH / (2 * Math.PI))
    .translate([canvas.width / 2, canvas.height / 2]);
  pen.fillStyle = "white";
  geoPath(projection, pen)(feature(atlas, atlas.objects.land));
  pen.fill();
  return Object.assign(new CanvasTexture(canvas), { format: RedFormat, wrapS: RepeatWrapping });
}

/** @param {import("./uniforms.js").Uniforms} shared */
export function createEarth(shared) {
  const own = {
    landMap: { value: new Texture() },
    heatMap: { value: new Texture() },
    heated: { value: false },
  };
  const uniforms = { ...shared, ...own };
  const material = layerMaterial({ uniforms, vertexShader, fragmentShader, transparent: false });
  return {
    object: new Mesh(new PlaneGeometry(2, 2), material),

    async loadLand() {
      own.landMap.value = await drawLand();
    },

    /** @param {{pixels: Uint8Array, rows: number, columns: number} | null} heat */
    setHeat(heat) {
      own.heatMap.value.dispose();
      own.heated.value = heat !== null;
      if (!heat) return;
      own.heatMap.value = new DataTexture(heat.pixels, heat.columns, heat.rows);
      own.heatMap.value.needsUpdate = true;
    },
  };
}
