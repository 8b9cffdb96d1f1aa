// The message box with its / and @ menus.
import { byId, within } from "./dom.js";
import { showOptions, steerOptions } from "./options.js";
import { createOutbox } from "./outbox.js";

// A first letter is sent too, so that the worker starts to prepare for plain words.
const WANTS_SUGGESTIONS = /^\/|^.$|(^|\s)@[^@\n]{0,40}$/;
const MENTION = /(^|\s)@[^@\n]{0,40}$/;
// Until Python is up, a longer mention may be a whole message, which is to wait in sight.
const ONE_WORD_MENTION = /(^|\s)@[^@\s]{0,40}$/;

/** @param {import("./dom.js").Act} act */
export function createComposer(act) {
  /** @type {HTMLTextAreaElement} */
  const box = byId("message");
  const list = byId("suggestions");
  const beforeCaret = () => box.value.slice(0, box.selectionStart);
  const close = () => showOptions(box, list, "");
  let [suggestedFor, isSending] = ["", false];
  const outbox = createOutbox(act, box);
  let hasStarted = false;
  /** An Enter that waits for the @ menu. @type {Promise<void> | null} */
  let waitingEnter = null;

  async function suggest() {
    if (!hasStarted) return;
    const text = beforeCaret();
    suggestedFor = "";
    const html = WANTS_SUGGESTIONS.test(text.slice(-4000)) ? await act("suggest", { text }) : "";
    if (text !== beforeCaret() || waitingEnter) return;
    suggestedFor = text;
    showOptions(box, list, html ?? "");
  }

  async function send() {
    const text = box.value;
    if (isSending || !(text.trim() || byId("chips").querySelector(".file"))) return;
    close();
    if (outbox.takes(text)) {
      box.value = "";
      return;
    }
    isSending = true;
    const isTaken = await act("send", { text });
    isSending = false;
    // What was typed meanwhile stays.
    if (isTaken && box.value.startsWith(text)) box.value = box.value.slice(text.length);
    if (!box.value) close();
  }

  /** Does what Enter would have done, had the @ menu for this text been open already. */
  async function enterOnceSuggested(/** @type {string} */ text) {
    const html = await act("suggest", { text });
    waitingEnter = null;
    if (!box.value.startsWith(text)) return;
    showOptions(box, list, html ?? "");
    const first = list.querySelector("[role=option]");
    if (!(first instanceof HTMLElement)) return send();
    // What was typed meanwhile stays after the name.
    const afterCaret = box.value.length - box.selectionStart;
    box.setSelectionRange(text.length, text.length);
    first.click();
    box.setSelectionRange(box.value.length - afterCaret, box.value.length - afterCaret);
    close();
  }

  function enter() {
    const text = beforeCaret();
    const isMention = (hasStarted ? MENTION : ONE_WORD_MENTION).test(text.slice(-4000));
    if (waitingEnter) waitingEnter.then(send);
    else if (isMention && suggestedFor !== text) waitingEnter = enterOnceSuggested(text);
    else send();
  }

  box.addEventListener("input", suggest);
  box.addEventListener("blur", close);
  box.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    const offered = list.querySelector("[aria-selected=true]")?.getAttribute("data-insert");
    const isWhole = event.key === "Enter" && offered?.trim() === box.value.trim();
    if (!isWhole && suggestedFor === beforeCaret() && steerOptions(event, box, list)) return;
    if (event.key === "Escape" && list.firstChild) {
      event.stopPropagation();
      close();
    } else if (event.key === "ArrowUp" && !box.value) {
      act("pin_again");
    } else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      enter();
    }
  });
  byId("composer").addEventListener("submit", send);
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", (event) => {
    const { insert, replaces } = within(event, "[data-insert]")?.dataset ?? {};
    if (!insert) return;
    box.setRangeText(insert, box.selectionStart - Number(replaces), box.selectionStart, "end");
    suggest();
  });

  return {
    /** Sends the messages that waited, now that Python is up. */
    start() {
      hasStarted = true;
      outbox.send();
      if (box.value && box === document.activeElement) suggest();
    },

    reload: outbox.reload,

    /** @param {boolean} isBusy */
    setBusy(isBusy) {
      byId("stop").hidden = !isBusy;
    },
  };
}
