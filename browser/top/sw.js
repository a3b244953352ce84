// Serves the site offline. Whichever worker is in charge serves the current version, so an update never waits for one
// worker to replace another.
importScripts("keep.js?{{ version }}");

const POINTER = `village ${registration.scope} pointer`;
const current = async () => (await caches.match("current", { cacheName: POINTER }))?.text();

async function answer(request, name) {
  return (await caches.match(name, { cacheName: await current() })) ?? (await caches.match(name)) ?? fetch(request);
}

// On a first visit the page downloads the site, and needs this worker at once for the part that has arrived.
addEventListener("install", (event) => event.waitUntil(current().then((version) => version && keepSite())));
for (const name of ["activate", "message"]) addEventListener(name, (event) => event.waitUntil(clients.claim()));

addEventListener("fetch", (event) => {
  const address = event.request.url.split(/[?#]/)[0];
  if (event.request.method !== "GET" || !address.startsWith(registration.scope)) return;
  // A download may take longer than Firefox lets a service worker live.
  if (event.request.headers.has("X-Village-Download")) return;
  event.respondWith(answer(event.request, address === registration.scope ? `${address}index.html` : address));
});
