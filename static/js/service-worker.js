// Keeps one whole build for use offline. The build puts `BUILD` above this text: its version, the
// hash of each file, and the optional files, which are kept only once the page has asked for them.
//
// Files that a page loads late have hashed names. So a tab that still runs an older build is served
// from that build's cache, which stays until no such tab can be open.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const SCOPE = worker.registration.scope;
const FAMILY = `subpoint ${SCOPE} `;
const CACHE = FAMILY + BUILD.version;
const FILES = new Map(Object.entries(BUILD.files).map(([name, hash]) => [SCOPE + name, hash]));
const OPTIONAL = new Set(BUILD.optional.map((name) => SCOPE + name));
const PAGE = `${SCOPE}index.html`;

/** Lists the caches of this site's builds, oldest first. */
const family = async () => (await caches.keys()).filter((name) => name.startsWith(FAMILY));

/** @param {string} url */
async function findInAnyBuild(url) {
  for (const cacheName of await family()) {
    const found = await caches.match(url, { cacheName, ignoreVary: true });
    if (found) return found;
  }
}

/** @param {Response} response */
async function hashOf(response) {
  const hash = await crypto.subtle.digest("SHA-256", await response.clone().arrayBuffer());
  return `sha256-${btoa(String.fromCharCode(...new Uint8Array(hash)))}`;
}

/**
 * Gets this build's version of a file, from any cache or the host.
 * @param {string} url @param {string} integrity
 */
async function obtain(url, integrity) {
  const kept = await findInAnyBuild(url);
  if (kept && (await hashOf(kept)) === integrity) return kept;
  const response = await fetch(url, { integrity, cache: "force-cache" }).catch(() =>
    fetch(url, { integrity, cache: "reload" }),
  );
  // Some hosts redirect index.html, and a redirected response cannot answer a navigation.
  return response.redirected ? new Response(response.body, response) : response;
}

async function install() {
  const cache = await caches.open(CACHE);
  await Promise.all(
    [...FILES].map(async ([url, hash]) => {
      if (OPTIONAL.has(url) && !(await findInAnyBuild(url))) return;
      await cache.put(url, await obtain(url, hash));
    }),
  );
}

/** @param {string} url @param {string} hash */
async function obtainAndKeep(url, hash) {
  const response = await obtain(url, hash);
  await (await caches.open(CACHE)).put(url, response.clone());
  return response;
}

/** @param {string} arriving the id of the page that is loading this build */
async function dropOlderBuilds(arriving) {
  await worker.clients.get(arriving);
  const pages = await worker.clients.matchAll({ type: "window" });
  if (pages.some((page) => page.id !== arriving)) return;
  const names = await family();
  const older = names.slice(0, Math.max(0, names.indexOf(CACHE)));
  await Promise.all(older.map((name) => caches.delete(name)));
}

/** @param {string} url @param {Request} request */
async function respond(url, request) {
  const hash = FILES.get(url);
  if (!hash) return (await findInAnyBuild(url)) ?? fetch(request);
  const kept = await caches.match(url, { cacheName: CACHE, ignoreVary: true });
  const get = OPTIONAL.has(url) ? obtainAndKeep : obtain;
  // If the browser has dropped the cache and the host has moved on, the host's build is whole too.
  return kept ?? get(url, hash).catch(() => fetch(request));
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("message", (event) => {
  if (event.data === "take over") worker.skipWaiting();
});
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const [address] = request.url.split(/[?#]/);
  const url = address === SCOPE ? PAGE : address;
  const ours = FILES.has(url) || /^(static|runtime|python)\//.test(url.slice(SCOPE.length));
  if (request.method !== "GET" || !url.startsWith(SCOPE) || !ours) return;
  event.respondWith(respond(url, request));
  if (url === PAGE && request.mode === "navigate") {
    event.waitUntil(dropOlderBuilds(event.resultingClientId));
  }
});
