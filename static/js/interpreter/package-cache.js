/**
 * Before it loads Pyodide, PyScript opens a database for packages that we never use. That leaves a
 * stray database for each version, and stops the start where storage is refused. So until the
 * returned function is called, every database opens at once, empty.
 */
export function hideIndexedDb() {
  const real = Object.getOwnPropertyDescriptor(globalThis, "indexedDB");
  /** @param {unknown} result */
  const succeed = (result) => {
    const request = { onsuccess: (/** @type {unknown} */ _event) => {} };
    queueMicrotask(() => request.onsuccess({ target: { result } }));
    return request;
  };
  const empty = {
    transaction: () => ({ objectStore: () => ({ getAllKeys: () => succeed([]) }) }),
    close() {},
  };
  const value = { open: () => succeed(empty) };
  Object.defineProperty(globalThis, "indexedDB", { value, configurable: true });
  return () => {
    if (real) Object.defineProperty(globalThis, "indexedDB", real);
    else Reflect.deleteProperty(globalThis, "indexedDB");
  };
}
