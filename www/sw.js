// The service worker. It serves one whole version of the site from a cache, so an open page never meets the
// engine of another. A newer version waits until no page is open, or the only one asks for it. Models have a
// cache of their own (src/web/engine-worker).

/** @type {{version: string, files: Record<string, string>}} Each file with its hash, as xtask fills them in. */
const SITE = { version: "", files: {} };

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
const engine = location.search.slice(1);
const FAMILY = `brittle-site ${scope} `;
const CACHE = `${FAMILY}${SITE.version} ${engine}`;
const names = Object.keys(SITE.files).filter((name) =>
  [undefined, engine].includes(/^(engine|engine-relaxed)(?:\.js|_bg\.wasm)$/.exec(name)?.[1]),
);

async function install() {
  const cache = await caches.open(CACHE);
  for (const name of names) {
    // The hash refuses a file of another version, or a login page. Some hosts rewrite HTML.
    const integrity = name.endsWith(".html") ? "" : SITE.files[name];
    const response = await fetch(name, { integrity, cache: "no-cache", priority: "low" });
    if (!response.ok) throw new Error(`${name}: ${response.status}`);
    // A copy, since a response that was redirected may not answer a navigation.
    await cache.put(name, new Response(response.body, response));
  }
}

async function activate() {
  for (const name of await caches.keys()) if (name.startsWith(FAMILY) && name !== CACHE) await caches.delete(name);
  await worker.clients.claim();
}

/** @param {ExtendableMessageEvent} event from a page, with the number of its own windows and frames */
async function takeOver(event) {
  const pages = await worker.clients.matchAll({ includeUncontrolled: true });
  if (pages.filter((page) => page.url.startsWith(scope)).length > event.data) event.source?.postMessage("refused");
  else await worker.skipWaiting();
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("message", (event) => event.waitUntil(takeOver(event)));
worker.addEventListener("fetch", (event) => {
  const { url, method } = event.request;
  const path = url.slice(scope.length).split(/[?#]/)[0];
  const name = [path || "index.html", `${path}.html`].find((own) => names.includes(own));
  if (name && method === "GET" && url.startsWith(scope)) {
    event.respondWith(caches.match(name, { cacheName: CACHE }).then((stored) => stored ?? fetch(event.request)));
  }
});
