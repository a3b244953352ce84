// Serves the site offline. Whichever worker is in charge serves the current version, so an update never waits for one
// worker to replace another.
importScripts("keep.js?{{ version }}");

const POINTER = `village ${registration.scope} pointer`;
const current = async () => (await caches.match("current", { cacheName: POINTER }))?.text();

async function answer(request, name) {
  return (await caches.match(name, { cacheName: await current() })) ?? (await caches.match(name)) ?? fetch(request);
}

addEventListener("install", (event) => event.waitUntil(keepSite()));
for (const name of ["activate", "message"]) addEventListener(name, (event) => event.waitUntil(clients.claim()));

addEventListener("fetch", (event) => {
  const address = event.request.url.split(/[?#]/)[0];
  if (event.request.method !== "GET" || !address.startsWith(registration.scope)) return;
  event.respondWith(answer(event.request, address === registration.scope ? `${address}index.html` : address));
});
