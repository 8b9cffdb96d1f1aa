// Saves a field marked `data-autosave` as it is typed in, and says so only once that is true.
import { argumentsOf, byId, within } from "./dom.js";

const PAUSE_MS = 500;
/** @type {Record<string, string>} */
const STATES = {
  saved: "Saved",
  conflict: "Saved, with what was written elsewhere",
  unkept: "Not kept: there is no storage",
  // Python holds the text, and shows why beside the field.
  refused: "",
  held: "Not saved",
};

/**
 * Merges go by lines, so the caret keeps its place in its own line, wherever that now is.
 * @param {string} before @param {string} after @param {number} caret
 */
function movedCaret(before, after, caret) {
  const above = before.slice(0, caret).split("\n");
  const column = above.pop()?.length ?? 0;
  const own = before.split("\n")[above.length];
  if (!own && caret === before.length) return after.length;
  let [equalsAbove, start] = [above.filter((line) => line === own).length, 0];
  for (const line of after.split("\n")) {
    if (line === own && equalsAbove-- === 0) return start + column;
    start += line.length + 1;
  }
  return Math.min(caret, after.length);
}

/** @param {import("./dom.js").Act} act */
export function watchAutosave(act) {
  /** The text that each field's edits started from. @type {WeakMap<Element, string>} */
  const bases = new WeakMap();
  /** @type {Set<HTMLInputElement>} */
  const edited = new Set();
  let [timer, queue] = [0, Promise.resolve()];
  const say = (/** @type {string} */ text) => byId("save-state")?.replaceChildren(text);
  const fieldOf = (/** @type {Event} */ event) =>
    /** @type {HTMLInputElement | null} */ (within(event, "[data-autosave]"));
  /** @type {WeakMap<Element, {action: string, args: object, value: string}>} */
  const edits = new WeakMap();
  const refused = new WeakSet();

  /**
   * Marks a field as saved, so that a repaint may change it again.
   * @param {HTMLInputElement} field
   */
  function settle(field) {
    edited.delete(field);
    delete field.dataset.edited;
  }

  /** @param {HTMLInputElement} field */
  async function save(field) {
    const edit = edits.get(field);
    if (!edit || !edited.has(field) || refused.has(edit)) return;
    const was = bases.get(field) ?? field.defaultValue;
    const answer = await act(edit.action, { ...edit.args, value: edit.value, was });
    if (!(answer?.state in STATES)) {
      // Tried again at every blur, its error would hide whatever the operator does next.
      refused.add(edit);
      return say("Not saved");
    }
    bases.set(field, edit.value);
    if (edits.get(field) === edit) settle(field);
    if (answer.movedTo) carryOn(field, byId(answer.movedTo), answer.text);
    // While the typing goes on, the next save merges again.
    else if (answer.state === "conflict" && !edited.has(field)) showMerged(field, answer.text);
    if (!edited.size) say(STATES[answer.state]);
  }

  /**
   * The text was saved as a new block, so the caret and what was typed since go there.
   * @param {HTMLInputElement} from @param {HTMLInputElement | null} to @param {string} theirs
   */
  function carryOn(from, to, theirs) {
    if (!to || to === from) return;
    const { value, selectionStart, selectionEnd } = from;
    const base = bases.get(from) ?? "";
    settle(from);
    if (document.activeElement === from) to.focus();
    to.value = value;
    to.setSelectionRange(selectionStart, selectionEnd);
    bases.set(to, base);
    from.value = theirs;
    if (value !== base) noteEdit(to);
  }

  /** @param {HTMLInputElement} field @param {string} text */
  function showMerged(field, text) {
    const { value, selectionStart, selectionEnd, scrollTop } = field;
    field.value = text;
    const moved = (/** @type {number | null} */ at) => movedCaret(value, field.value, at ?? 0);
    field.setSelectionRange(moved(selectionStart), moved(selectionEnd));
    field.scrollTop = scrollTop;
    bases.set(field, field.value);
  }

  /** @param {HTMLInputElement} field */
  function noteEdit(field) {
    const action = field.dataset.autosave ?? "";
    edits.set(field, { action, args: argumentsOf(field), value: field.value });
    edited.add(field);
    field.dataset.edited = "";
    say("Saving…");
    clearTimeout(timer);
    timer = window.setTimeout(flush, PAUSE_MS);
  }

  function flush() {
    clearTimeout(timer);
    for (const field of edited) queue = queue.then(() => save(field));
  }

  document.addEventListener("focusin", (event) => {
    const field = fieldOf(event);
    if (field && !edited.has(field)) bases.set(field, field.value);
  });
  document.addEventListener("input", (event) => {
    const field = fieldOf(event);
    if (field) noteEdit(field);
  });
  document.addEventListener("focusout", flush);
  return { isPending: () => edited.size > 0, saved: () => edited.size || say(STATES.saved) };
}
