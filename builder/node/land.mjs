// Writes Natural Earth's land into a folder: land.json for charts, and land.txt for the globe.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { geoEquirectangular, geoPath } from "d3-geo";
import { feature } from "topojson-client";

/** Steps around the equator. static/js/globe/painter/land.js has the same. */
const STEPS = 16_384;

function land(scale) {
  const atlas = createRequire(import.meta.url)(`world-atlas/land-${scale}.json`);
  return feature(atlas, atlas.objects.land);
}

/** An SVG path on the flat map, in whole steps from each point to the next. */
function flatPath(shapes) {
  let [path, last] = ["", [0, 0]];
  const step = (x, y) => {
    const from = last;
    last = [Math.round(x), Math.round(y)];
    return `${last[0] - from[0]} ${last[1] - from[1]} `;
  };
  const projection = geoEquirectangular()
    .scale(STEPS / (2 * Math.PI))
    .translate([STEPS / 2, STEPS / 4]);
  // A fill closes each ring, and further pairs after an `m` are lines.
  geoPath(projection, {
    moveTo: (x, y) => (path += `m${step(x, y)}`),
    lineTo: (x, y) => (path += step(x, y)),
    closePath() {},
  })(shapes);
  return path;
}

const rounded = (_, value) => (typeof value === "number" ? Number(value.toFixed(2)) : value);
writeFileSync(join(process.argv[2], "land.json"), JSON.stringify(land("110m"), rounded));
writeFileSync(join(process.argv[2], "land.txt"), flatPath(land("50m")));
