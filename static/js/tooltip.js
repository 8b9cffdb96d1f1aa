// The one tooltip of the globe and the charts. What it shows is only ever text.

const OFFSET_PX = 14;
const tooltip = Object.assign(document.createElement("div"), {
  className: "pointer-tooltip",
  role: "tooltip",
});

/** @param {string} text @param {{clientX: number, clientY: number}} pointer */
export function showTooltip(text, { clientX, clientY }) {
  tooltip.textContent = text;
  // Nothing outside a modal dialog can be drawn over it.
  (document.querySelector("dialog:modal") ?? document.body).append(tooltip);
  const place = (/** @type {number[]} */ ...[at, size, room]) =>
    Math.max(0, at + OFFSET_PX + size > room ? at - OFFSET_PX - size : at + OFFSET_PX);
  const x = place(clientX, tooltip.offsetWidth, innerWidth);
  const y = place(clientY, tooltip.offsetHeight, innerHeight);
  tooltip.style.translate = `${x}px ${y}px`;
}

export function hideTooltip() {
  tooltip.remove();
}
