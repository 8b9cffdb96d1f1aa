import { siteUrl } from "./site.js";

const UPDATE_CHECK_MS = 3_600_000;

/**
 * Caches the whole site. Call it after the start, so that the two do not share the network.
 * Where the browser allows no service worker, neither listener is ever called.
 * @param {object} listeners
 * @param {() => void} listeners.onReady everything is cached
 * @param {(apply: () => void) => void} listeners.onUpdate a newer build is cached; `apply` reloads
 *   this tab into it
 */
export async function watchOffline({ onReady, onUpdate }) {
  let registration;
  try {
    registration = await navigator.serviceWorker.register(siteUrl("service-worker.js"));
  } catch {
    return;
  }
  if (registration) follow(registration, onReady, onUpdate);
}

/**
 * @param {ServiceWorkerRegistration} registration
 * @param {() => void} onReady
 * @param {(apply: () => void) => void} onUpdate
 */
function follow(registration, onReady, onUpdate) {
  /** @param {ServiceWorker} newer */
  function apply(newer) {
    // Another tab may have let it take over already.
    if (registration.waiting !== newer) return location.reload();
    newer.addEventListener("statechange", () => location.reload());
    newer.postMessage("take over");
  }

  /** @param {ServiceWorker | null} newer */
  function offerWhenCached(newer) {
    if (!newer || !registration.active) return;
    const offer = () => newer.state === "installed" && onUpdate(() => apply(newer));
    newer.addEventListener("statechange", offer);
    offer();
  }

  offerWhenCached(registration.installing ?? registration.waiting);
  registration.addEventListener("updatefound", () => offerWhenCached(registration.installing));
  navigator.serviceWorker.ready.then(() => onReady());
  // A console stays open for days, and browsers look for updates only when a page loads.
  setInterval(() => registration.update().catch(() => {}), UPDATE_CHECK_MS);
}
