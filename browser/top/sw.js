// Keeps the site for use offline. A new version becomes the current one only once all of it has arrived intact.
// Whichever worker is in charge serves the current version, so an update never waits for one worker to replace another.
const FILES = {{ files|tojson }};
const OURS = `village ${registration.scope} `;
const CACHE = `${OURS}{{ version }}`;
const POINTER = `${OURS}pointer`;
const progress = new BroadcastChannel(`village ${registration.scope}`);
const total = Object.values(FILES).reduce((sum, [size]) => sum + size, 0);
const TYPES = { js: "text/javascript", mjs: "text/javascript", wasm: "application/wasm" };
let received = 0;

async function download(cache, name, [, checksum]) {
  if (await cache.match(name).then((kept) => kept && name.startsWith("{{ version }}"))) return (received += FILES[name][0]);
  const response = await fetch(name, { cache: "reload" });
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  const [reader, parts] = [response.body.getReader(), []];
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    parts.push(part.value);
    received += part.value.length;
    progress.postMessage(received / total);
  }
  const body = await new Blob(parts).arrayBuffer();
  const digest = [...new Uint8Array(await crypto.subtle.digest("SHA-256", body))];
  // Some hosts add to a page as they serve it.
  const intact = digest.map((byte) => byte.toString(16).padStart(2, "0")).join("") === checksum;
  if (!intact && !(name === "index.html" && new TextDecoder().decode(body).includes("{{ version }}"))) throw new Error(`${name} is damaged`);
  // And some do not know the types of scripts, which browsers insist on.
  const type = TYPES[name.split(".").pop()] ?? response.headers.get("Content-Type");
  await cache.put(name, new Response(body, { headers: { "Content-Type": type } }));
}

const current = async () => (await caches.match("current", { cacheName: POINTER }))?.text();

async function install() {
  const cache = await caches.open(CACHE);
  await Promise.all(Object.entries(FILES).map((file) => download(cache, ...file)));
  // The version before this one stays, since a tab may still be running it.
  const kept = [POINTER, CACHE, await current()];
  await (await caches.open(POINTER)).put("current", new Response(CACHE));
  for (const name of await caches.keys()) if (name.startsWith(OURS) && !kept.includes(name)) await caches.delete(name);
}

async function answer(request, name) {
  return (await caches.match(name, { cacheName: await current() })) ?? (await caches.match(name)) ?? fetch(request);
}

addEventListener("install", (event) => event.waitUntil(install()));
for (const name of ["activate", "message"]) addEventListener(name, (event) => event.waitUntil(clients.claim()));

addEventListener("fetch", (event) => {
  const address = event.request.url.split(/[?#]/)[0];
  if (event.request.method !== "GET" || !address.startsWith(registration.scope)) return;
  event.respondWith(answer(event.request, address === registration.scope ? `${address}index.html` : address));
});
