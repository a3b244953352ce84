// Requests that give up on silence and try again. A repeat carries the first one's key, so it cannot act twice.
import { exchange } from "./host.js";
import { tell, telling, words } from "./toast.js";

const PATIENCE_MS = [5000, 8000, 15000];
const BETWEEN_TRIES_MS = 1000;
const BUSY_TRIES = 20;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// crypto.randomUUID is not offered over plain HTTP.
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

async function persist(address, options) {
  let busy = 0;
  for (let failed = 0; ; await pause(BETWEEN_TRIES_MS)) {
    try {
      const reply = await exchange(address, { ...options, patience: PATIENCE_MS[failed] * (options.slowness ?? 1) });
      if (telling() === "lost") tell("");
      if (![408, 503].includes(reply.status) || ++busy > BUSY_TRIES) return reply;
    } catch (error) {
      if (++failed === PATIENCE_MS.length) throw error;
      tell(words.stillTrying, "lost");
    }
  }
}

export const get = (address) => persist(address, { headers: {} });

export const post = (address, body, key, options = {}) =>
  persist(address, { ...options, body, headers: { "X-Village": "1", "Idempotency-Key": key } });

// A single try, for what is asked again soon anyway.
export const glance = (address, patience = PATIENCE_MS[0]) => exchange(address, { headers: {}, patience });
