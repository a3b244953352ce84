// Keeps this version of the site for use offline. It becomes the current one only once all of it has arrived intact.
// The page runs this, since Firefox gives a service worker only a minute. So does the worker, for a page that is closed.
{
  const VERSION = "{{ version }}";
  // By name: the size in bytes, and the SHA-256.
  const FILES = JSON.parse('{{ files|tojson }}');
  const TYPES = { js: "text/javascript", mjs: "text/javascript", wasm: "application/wasm" };
  // Larger files come one at a time, so that a broken connection wastes little.
  const LARGE_BYTES = 150e3;
  const SILENCE_MS = 45000;

  const scope = new URL(".", location).href;
  const ours = `village ${scope} `;
  const [ownCache, pointer] = [`${ours}${VERSION}`, `${ours}pointer`];
  const currentCache = async () => (await caches.match("current", { cacheName: pointer }))?.text();
  const ourCaches = async () => (await caches.keys()).filter((name) => name.startsWith(ours));

  async function isIntact(name, body) {
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", body));
    const checksum = [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
    // Some hosts add to a page as they serve it.
    return checksum === FILES[name][1] || (name === "index.html" && new TextDecoder().decode(body).includes(VERSION));
  }

  function asKept(name, body, headers) {
    // Some hosts do not know the types of scripts, which browsers insist on.
    const type = TYPES[name.split(".").pop()] ?? headers.get("Content-Type");
    return new Response(body, { headers: { "Content-Type": type } });
  }

  // The same file, if another version has it unchanged.
  async function reused(name) {
    for (const cacheName of await ourCaches()) {
      const kept = await caches.match(name.replace(VERSION, cacheName.slice(ours.length)), { cacheName });
      const body = await kept?.arrayBuffer();
      if (body && (await isIntact(name, body))) return asKept(name, body, kept.headers);
    }
    return null;
  }

  async function downloaded(name, cache, onBytes) {
    const stopper = new AbortController();
    const watch = () => setTimeout(() => stopper.abort(), SILENCE_MS);
    let watchdog = watch();
    // The service worker would answer for a file at the top with the current version's, so each has a copy in the folder.
    const address = name.startsWith(VERSION) ? name : `${VERSION}/top/${name}`;
    const response = await fetch(address, { cache, signal: stopper.signal });
    if (!response.ok) throw new Error(`${name}: ${response.status}`);
    const reader = response.body.getReader();
    const parts = [];
    let received = 0;
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = watch();
      parts.push(part.value);
      received += part.value.length;
      onBytes(received);
    }
    clearTimeout(watchdog);
    const body = await new Blob(parts).arrayBuffer();
    if (!(await isIntact(name, body))) throw new Error(`${name} is damaged`);
    return asKept(name, body, response.headers);
  }

  async function keepFile(cache, name, onBytes) {
    if (!(await cache.match(name))) {
      // The browser may have the file already. If that copy is stale, or the connection breaks, it is asked for anew.
      const download = () => downloaded(name, "force-cache", onBytes).catch(() => downloaded(name, "reload", onBytes));
      await cache.put(name, (await reused(name)) ?? (await download()));
    }
    onBytes(FILES[name][0]);
  }

  async function keepFiles(onProgress) {
    const cache = await caches.open(ownCache);
    const names = Object.keys(FILES);
    const sum = (sizes) => sizes.reduce((total, size) => total + size, 0);
    const total = sum(names.map((name) => FILES[name][0]));
    const received = {};
    const keep = (name) =>
      keepFile(cache, name, (bytes) => {
        received[name] = bytes;
        onProgress(sum(Object.values(received)) / total);
      });
    const isLarge = (name) => FILES[name][0] > LARGE_BYTES;
    await Promise.all(names.filter((name) => !isLarge(name)).map(keep));
    for (const name of names.filter(isLarge)) await keep(name);
  }

  // `onProgress` is given the share that has arrived.
  self.keepSite = (onProgress = () => {}) =>
    navigator.locks.request(pointer, async () => {
      const before = await currentCache();
      if (before === ownCache) return;
      await keepFiles(onProgress);
      await (await caches.open(pointer)).put("current", new Response(ownCache));
      // The version before this one stays, since a tab may still be running it.
      const kept = [pointer, ownCache, before];
      for (const name of await ourCaches()) if (!kept.includes(name)) await caches.delete(name);
    });
}
