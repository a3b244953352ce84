// Keeps one whole version of the site for use offline. A new one takes over only once all of it has arrived intact.
const FILES = {{ files|tojson }};
const OURS = `village ${registration.scope} `;
const CACHE = `${OURS}{{ version }}`;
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

addEventListener("install", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => Promise.all(Object.entries(FILES).map((file) => download(cache, ...file)))));
});

addEventListener("activate", (event) => {
  const older = caches.keys().then((names) => names.filter((name) => name.startsWith(OURS) && name !== CACHE));
  event.waitUntil(older.then((names) => Promise.all(names.map((name) => caches.delete(name)))).then(() => clients.claim()));
});

addEventListener("message", ({ data }) => (data === "claim" ? clients.claim() : skipWaiting()));

addEventListener("fetch", (event) => {
  const address = event.request.url.split(/[?#]/)[0];
  const name = address.startsWith(registration.scope) && (address.slice(registration.scope.length) || "index.html");
  if (!(name in FILES)) return;
  event.respondWith(caches.open(CACHE).then((cache) => cache.match(name)).then((kept) => kept ?? fetch(event.request)));
});
