// Our own exported report in a frame: to print it, or to preview it beside the editor.

/** The width at which the preview is laid out, about that of a printed page. */
const PAGE_PX = 720;

/** @param {HTMLIFrameElement} frame @param {string} html */
function fill(frame, html) {
  const view = /** @type {Window & typeof globalThis} */ (frame.contentWindow);
  // The frame has this page's policy, which takes styles from script but not inline.
  const sheet = new view.CSSStyleSheet();
  sheet.replaceSync(html.match(/<style>(.*?)<\/style>/s)?.[1] ?? "");
  view.document.adoptedStyleSheets = [sheet];
  const main = html.slice(html.indexOf("<main>"), html.lastIndexOf("</main>"));
  view.document.body.innerHTML = main.replace(/(<[^<>]*?) style="[^"]*"/g, "$1");
  view.document.title = view.document.querySelector("h1")?.textContent ?? "Report";
  view.document.documentElement.lang = "en";
  return view;
}

/** @param {string} html */
export function printReport(html) {
  document.querySelector("iframe.printing")?.remove();
  const frame = Object.assign(document.createElement("iframe"), { className: "printing" });
  document.body.append(frame);
  const view = fill(frame, html);
  view.addEventListener("afterprint", () => frame.remove());
  view.print();
}

/** @param {HTMLElement} holder */
function createPreview(holder) {
  const frame = Object.assign(document.createElement("iframe"), { title: "Preview of the export" });
  holder.replaceChildren(frame);
  const inner = /** @type {Document} */ (frame.contentDocument);
  // A link would take the frame away from the report, so only those within it are followed.
  inner.addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a");
    if (!link) return;
    event.preventDefault();
    inner.getElementById(link.getAttribute("href")?.slice(1) ?? "")?.scrollIntoView();
  });
  new ResizeObserver(() => {
    const isPhone = innerWidth < PAGE_PX;
    const scale = isPhone ? 1 : Math.min(1, holder.clientWidth / PAGE_PX);
    holder.style.setProperty("--scale", `${scale || 1}`);
  }).observe(holder);
  return frame;
}

/** Shows the export beside the editor, and keeps its place and open folds. @param {string} html */
export function previewReport(html) {
  const holder = document.querySelector(".preview");
  if (!(holder instanceof HTMLElement)) return;
  const frame = holder.querySelector("iframe") ?? createPreview(holder);
  const folds = () => [...(frame.contentDocument?.querySelectorAll("details") ?? [])];
  const [wereOpen, top] = [folds().map(({ open }) => open), frame.contentWindow?.scrollY];
  const view = fill(frame, html);
  for (const [at, fold] of folds().entries()) fold.open = wereOpen[at] ?? false;
  view.scrollTo({ top });
}
