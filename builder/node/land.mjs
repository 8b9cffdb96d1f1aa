// Prints the land of Natural Earth's 1:110m map as GeoJSON, to a hundredth of a degree.
import { createRequire } from "node:module";
import { feature } from "topojson-client";

const atlas = createRequire(import.meta.url)("world-atlas/land-110m.json");
const rounded = (_, value) => (typeof value === "number" ? Number(value.toFixed(2)) : value);
process.stdout.write(JSON.stringify(feature(atlas, atlas.objects.land), rounded));
