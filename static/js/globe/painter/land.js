// Where the land is, as a texture.
import { CanvasTexture, RedFormat, RepeatWrapping } from "three";

const MAP_WIDTH = 4096;
/** The path's own units around the equator: see builder/node/land.mjs. */
const STEPS = 16_384;

/** @param {string} url of an SVG path */
export async function drawLand(url) {
  const outline = new Path2D(await (await fetch(url)).text());
  const canvas = new OffscreenCanvas(MAP_WIDTH, MAP_WIDTH / 2);
  // On the CPU, a canvas keeps its picture when the GPU is lost.
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext("2d", { alpha: false, willReadFrequently: true })
  );
  pen.scale(MAP_WIDTH / STEPS, MAP_WIDTH / STEPS);
  pen.fillStyle = "white";
  pen.fill(outline);
  return Object.assign(new CanvasTexture(canvas), { format: RedFormat, wrapS: RepeatWrapping });
}
