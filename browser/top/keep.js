// Keeps this version of the site for use offline. It becomes the current one only once all of it has arrived intact.
// The page runs this, since Firefox gives a service worker only a minute. So does the worker, for a page that is closed.
//
// Every release calls `keepSite` in the latest version's copy of this file, so that name must stay. The build puts the
// library xz-decompress in front of this file.
{
  const VERSION = "{{ version }}";
  // These are in the order of their download. Each has a `name`, the `part` of the site that it belongs to (see
  // static/download.js), its `checksum`, and the `address` and `size` in bytes of what we download for it.
  const FILES = JSON.parse('{{ files|tojson }}');
  const PARTS = ["play", "scanner"];
  const TYPES = { js: "text/javascript", mjs: "text/javascript", wasm: "application/wasm", zip: "application/zip" };
  // Larger files come one at a time, so that a broken connection wastes little.
  const LARGE_BYTES = 150e3;
  // We give up on a download that has brought nothing for this long.
  const SILENCE_MS = 45000;

  const scope = new URL(".", location).href;
  const ours = `village ${scope} `;
  const [ownCache, pointer] = [`${ours}${VERSION}`, `${ours}pointer`];
  const currentCache = async () => (await caches.match("current", { cacheName: pointer }))?.text();
  const ourCaches = async () => (await caches.keys()).filter((name) => name.startsWith(ours));

  async function isIntact({ name, checksum }, body) {
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", body));
    const found = [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
    // Some hosts add to a page as they serve it.
    return found === checksum || (name === "index.html" && new TextDecoder().decode(body).includes(VERSION));
  }

  function asKept(name, body, headers) {
    // Some hosts do not know the types of scripts, which browsers insist on.
    const type = TYPES[name.split(".").pop()] ?? headers.get("Content-Type");
    return new Response(body, { headers: { "Content-Type": type } });
  }

  // The same file, if another version has it unchanged.
  async function reused(file) {
    for (const cacheName of await ourCaches()) {
      const kept = await caches.match(file.name.replace(VERSION, cacheName.slice(ours.length)), { cacheName });
      const body = await kept?.arrayBuffer();
      if (body && (await isIntact(file, body))) return asKept(file.name, body, kept.headers);
    }
    return null;
  }

  function unpacked(blob) {
    const { XzReadableStream } = self["xz-decompress"];
    return new Response(new XzReadableStream(blob.stream()));
  }

  async function downloaded(file, cache, onBytes) {
    const stopper = new AbortController();
    const watch = () => setTimeout(() => stopper.abort(), SILENCE_MS);
    let watchdog = watch();
    // sw.js leaves a request with this header to the browser.
    const response = await fetch(file.address, { cache, signal: stopper.signal, headers: { "X-Village-Download": "1" } });
    if (!response.ok) throw new Error(`${file.name}: ${response.status}`);
    const reader = response.body.getReader();
    const chunks = [];
    let received = 0;
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = watch();
      chunks.push(chunk.value);
      received += chunk.value.length;
      onBytes(received);
    }
    clearTimeout(watchdog);
    const blob = new Blob(chunks);
    const body = await (file.address.endsWith(".xz") ? unpacked(blob) : blob).arrayBuffer();
    if (!(await isIntact(file, body))) throw new Error(`${file.name} is damaged`);
    return asKept(file.name, body, response.headers);
  }

  async function keepFile(cache, file, onBytes) {
    if (!(await cache.match(file.name))) {
      // The browser may have the file already. If that copy is stale, or the connection breaks, it is asked for anew.
      const download = () => downloaded(file, "force-cache", onBytes).catch(() => downloaded(file, "reload", onBytes));
      await cache.put(file.name, (await reused(file)) ?? (await download()));
    }
    onBytes(file.size);
  }

  // Tells every tab of the site how much has arrived, since each may be waiting and only one downloads.
  class Progress {
    constructor() {
      this.channel = new BroadcastChannel(`${ours}download`);
      this.received = new Map();
      this.toldPercent = null;
    }

    shareOf(files) {
      const sum = (sizes) => sizes.reduce((total, size) => total + size, 0);
      return sum(files.map((file) => this.received.get(file) ?? 0)) / sum(files.map((file) => file.size));
    }

    note(file, bytes) {
      this.received.set(file, bytes);
      const percent = Math.floor(100 * this.shareOf(FILES));
      if (percent !== this.toldPercent) this.tell();
      this.toldPercent = percent;
    }

    tell() {
      const shares = { play: this.shareOf(FILES.filter(({ part }) => part === "play")), scanner: this.shareOf(FILES) };
      this.channel.postMessage({ version: VERSION, shares });
    }
  }

  async function keepPart(part, progress) {
    const cache = await caches.open(ownCache);
    const keep = (file) => keepFile(cache, file, (bytes) => progress.note(file, bytes));
    const files = FILES.filter((file) => file.part === part);
    // The first page is the last file of its part. Once it is kept the site opens offline, so all it needs must be there.
    const comesAlone = ({ name, size }) => size > LARGE_BYTES || name === "index.html";
    await Promise.all(files.filter((file) => !comesAlone(file)).map(keep));
    for (const file of files.filter(comesAlone)) await keep(file);
    await cache.put(`arrived/${part}`, new Response(""));
    progress.tell();
  }

  self.keepSite = () =>
    navigator.locks.request(pointer, async () => {
      const before = await currentCache();
      if (before === ownCache) return;
      const progress = new Progress();
      for (const part of PARTS) await keepPart(part, progress);
      await (await caches.open(pointer)).put("current", new Response(ownCache));
      // The version before this one stays, since a tab may still be running it.
      const kept = [pointer, ownCache, before];
      for (const name of await ourCaches()) if (!kept.includes(name)) await caches.delete(name);
    });
}
