// The requests that wait for a part of the site to arrive. download_notices.js tells the player about them.

// Each wait has the `part` that it waits for, and says whether it `isForPhoto`.
export const waits = new Set();
const changes = new EventTarget();

export const onWaitsChange = (listener) => changes.addEventListener("change", listener);

// Resolves as `promise` does. The wait is listed until then.
export async function waitFor(promise, wait) {
  waits.add(wait);
  changes.dispatchEvent(new Event("change"));
  try {
    return await promise;
  } finally {
    waits.delete(wait);
    changes.dispatchEvent(new Event("change"));
  }
}
