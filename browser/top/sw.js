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

async function install() {
  const cache = await caches.open(CACHE);
  await Promise.all(Object.entries(FILES).map((file) => download(cache, ...file)));
  await cache.put("whole", new Response());
}

addEventListener("install", (event) => event.waitUntil(install()));

// The version before this one stays, since a tab may still be running it, or be halfway through starting it.
async function tidy() {
  const others = (await caches.keys()).filter((name) => name.startsWith(OURS) && name !== CACHE);
  const finished = await Promise.all(others.map((cacheName) => caches.match("whole", { cacheName })));
  const previous = others.filter((_, place) => finished[place]).pop();
  await Promise.all(others.filter((name) => name !== previous).map((name) => caches.delete(name)));
}

addEventListener("activate", (event) => {
  event.waitUntil(tidy().then(() => clients.claim()));
});

addEventListener("message", ({ data }) => (data === "claim" ? clients.claim() : skipWaiting()));

addEventListener("fetch", (event) => {
  const address = event.request.url.split(/[?#]/)[0];
  const name = address.startsWith(registration.scope) && (address.slice(registration.scope.length) || "index.html");
  const isOfAVersion = /^[0-9a-f]{12}\//.test(name);
  if (!(name in FILES || isOfAVersion)) return;
  event.respondWith(caches.match(name, name in FILES ? { cacheName: CACHE } : {}).then((kept) => kept ?? fetch(event.request)));
});
