// Calls in both directions over a message port: the same code runs in the page and in the worker.

/**
 * Data travels as JSON text, which Python reads and writes far faster than it converts objects.
 * Arrays travel beside it, and the text holds `{[SLOT]: index}` where each belongs.
 * @typedef {{json: string, arrays: ArrayBufferView[]}} Parcel
 */
const SLOT = "\u0000array";

/** @param {unknown} value @returns {Parcel} */
export function pack(value) {
  /** @type {ArrayBufferView[]} */
  const arrays = [];
  const json = JSON.stringify(value ?? null, (_, item) => {
    const view = item instanceof ArrayBuffer ? new Uint8Array(item) : item;
    return ArrayBuffer.isView(view) ? { [SLOT]: arrays.push(view) - 1 } : item;
  });
  return { json, arrays };
}

/** @param {Parcel} parcel */
export function unpack({ json, arrays }) {
  if (arrays.length === 0) return JSON.parse(json);
  return JSON.parse(json, (_, item) => arrays[item?.[SLOT]] ?? item);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {Pick<MessagePort, "postMessage"> & {onmessage: any, close?(): void}} port or a worker
 * @param {(name: string, body: any) => unknown} answer
 * @param {(body: any) => Transferable[]} [movable] what may be moved instead of copied
 */
export function openChannel(port, answer, movable = () => []) {
  /** @type {Map<number, {resolve(body: any): void, reject(error: Error): void}>} */
  const waiting = new Map();
  let lastId = 0;
  /** @type {Error | null} */
  let closed = null;
  /** @param {{id?: number, name?: string, body?: unknown, error?: string}} message */
  const send = (message) => port.postMessage(message, movable(message.body));

  port.onmessage = async (/** @type {MessageEvent} */ { data: { id, name, body, error } }) => {
    if (name === undefined) {
      if (error === undefined) waiting.get(id)?.resolve(body);
      else waiting.get(id)?.reject(new Error(error));
      waiting.delete(id);
    } else if (id === undefined) {
      await answer(name, body);
    } else {
      try {
        send({ id, body: await answer(name, body) });
      } catch (failure) {
        send({ id, error: messageOf(failure) });
      }
    }
  };

  return {
    /** @param {string} name @param {unknown} [body] */
    tell: (name, body) => send({ name, body }),
    /** @param {string} name @param {unknown} [body] @returns {Promise<any>} */
    call: (name, body) =>
      new Promise((resolve, reject) => {
        if (closed) throw closed;
        waiting.set(++lastId, { resolve, reject });
        send({ id: lastId, name, body });
      }),
    /** Rejects every call, pending or later. @param {Error} reason */
    close(reason) {
      closed ??= reason;
      port.onmessage = null;
      port.close?.();
      for (const call of waiting.values()) call.reject(closed);
      waiting.clear();
    },
  };
}
