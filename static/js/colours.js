/** @type {CanvasRenderingContext2D | null} */
let pixel = null;

/**
 * The colour that a CSS custom property has at an element, whatever syntax it is written in.
 * @param {Element} element
 * @param {string} token such as "--accent"
 * @returns {[number, number, number]} sRGB, 0 to 255
 */
export function colourOf(element, token) {
  const probe = document.createElement("span");
  probe.style.color = `var(${token})`;
  (element.isConnected ? element : document.body).append(probe);
  const { color } = getComputedStyle(probe);
  probe.remove();
  pixel ??= document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  if (!pixel) return [128, 128, 128];
  pixel.clearRect(0, 0, 1, 1);
  pixel.fillStyle = color;
  pixel.fillRect(0, 0, 1, 1);
  const [red, green, blue] = pixel.getImageData(0, 0, 1, 1).data;
  return [red, green, blue];
}

export const SERIES_TOKENS = Array.from({ length: 8 }, (_, index) => `--series-${index}`);
