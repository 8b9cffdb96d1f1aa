// Messages that were sent before Python was up. They wait in sight, and then run one by one.
import { byId } from "./dom.js";

/** @typedef {{text: string, row: HTMLElement, state: HTMLElement, edit: HTMLElement}} Waiting */

/** @param {import("./dom.js").Act} act @param {HTMLTextAreaElement} box */
export function createOutbox(act, box) {
  /** @type {Set<Waiting>} */
  const waiting = new Set();
  let isHolding = true;

  /** @param {Waiting} message */
  function putBack(message) {
    waiting.delete(message);
    message.row.remove();
    box.value = [message.text, box.value].filter(Boolean).join("\n");
  }

  /** @param {string} text */
  function add(text) {
    const [row, words, state, edit] = ["li", "span", "small", "button"].map((tag) =>
      document.createElement(tag),
    );
    const message = { text, row, state, edit };
    words.textContent = text.slice(0, 200);
    Object.assign(state, { className: "hint", textContent: "Waiting" });
    Object.assign(edit, { type: "button", className: "link", textContent: "Edit" });
    edit.addEventListener("click", () => {
      putBack(message);
      box.focus();
    });
    row.append(words, state, edit);
    byId("outbox").append(row);
    row.scrollIntoView({ block: "nearest" });
    waiting.add(message);
  }

  /** Sends a waiting message, and tells whether all went well. @param {Waiting} message */
  async function run(message) {
    waiting.delete(message);
    message.state.textContent = "Running";
    message.edit.hidden = true;
    const answer = await act(waiting.size ? "send_and_wait" : "send", { text: message.text });
    message.edit.hidden = false;
    // Null is a refusal: the text is still to be mended.
    if (answer !== null) message.row.remove();
    else if (!box.value) putBack(message);
    return answer === true;
  }

  // The history entry carries the messages over `reload` alone, and works where storage is refused.
  if (history.state?.waiting) {
    for (const text of history.state.waiting) add(text);
    box.value = history.state.typed;
    history.replaceState(null, "");
  }

  return {
    /** Loads the page again after a failed start, with what waits and what is being typed. */
    reload() {
      history.replaceState({ waiting: [...waiting].map(({ text }) => text), typed: box.value }, "");
      location.reload();
    },

    /** Keeps the text, unless Python is up and nothing is ahead of it. @param {string} text */
    takes(text) {
      if (isHolding) add(text);
      return isHolding;
    },

    /** Sends the messages in order. One that fails holds back the rest, which may rest on it. */
    async send() {
      let mayGoOn = true;
      for (const message of waiting) {
        if (mayGoOn) await dialogClosed();
        if (mayGoOn && waiting.has(message)) mayGoOn = await run(message);
        message.state.textContent = "Not sent";
      }
      isHolding = false;
    },
  };
}

/** Waits until any form that plain words have opened is answered. */
async function dialogClosed() {
  /** @type {HTMLDialogElement} */
  const dialog = byId("dialog");
  if (dialog.open)
    await new Promise((done) => dialog.addEventListener("close", done, { once: true }));
}
