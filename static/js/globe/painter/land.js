// Where the land is, as a texture.
import { CanvasTexture, RedFormat, RepeatWrapping } from "three";

const EQUATOR_KM = 40_075;
const WIDTHS = [1024, 2048, 4096];
/** The land's path has this many units around the equator: see builder/node/land.mjs. */
const STEPS = 16_384;

/** Chooses the narrowest map that is sharp at this scale, since the widest is slow to draw. */
export const widthFor = (/** @type {number} */ kmPerPixel) =>
  WIDTHS.find((width) => width >= EQUATOR_KM / kmPerPixel) ?? Math.max(...WIDTHS);

/** @param {string} url of an SVG path @param {number} width in pixels */
export async function drawLand(url, width) {
  const outline = new Path2D(await (await fetch(url)).text());
  const canvas = new OffscreenCanvas(width, width / 2);
  // On the CPU, a canvas keeps its picture when the GPU is lost.
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext("2d", { alpha: false, willReadFrequently: true })
  );
  pen.scale(width / STEPS, width / STEPS);
  pen.fillStyle = "white";
  pen.fill(outline);
  return Object.assign(new CanvasTexture(canvas), { format: RedFormat, wrapS: RepeatWrapping });
}
