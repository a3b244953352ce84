// Keeping the screen on while the camera runs. A propped phone is not touched for minutes, and its
// camera stops when its screen turns off.

// An app on an iPhone's or an iPad's home screen gets a working lock only from this version of iOS.
// Before that, the lock has no effect and no error says so: see WebKit's bug 254545.
const FIRST_WORKING_IOS = { major: 18, minor: 4 };

// This is the `onChange` of the current request. It is null while no lock is wanted.
let listener = null;
let lock = null;

function isLockIgnored() {
  // Only Apple's browsers have `standalone`, and it is true for an app on the home screen.
  if (!navigator.standalone) return false;
  const { userAgent } = navigator;
  const version = userAgent.match(/Version\/(\d+)\.(\d+)/) ?? userAgent.match(/ OS (\d+)_(\d+)/);
  if (!version) return true;
  const [major, minor] = [Number(version[1]), Number(version[2])];
  return major === FIRST_WORKING_IOS.major ? minor < FIRST_WORKING_IOS.minor : major < FIRST_WORKING_IOS.major;
}

// Asks to keep the screen on. `onChange` is called with whether the screen will stay on, both now
// and if that changes later. Call this without delay after a tap, or else Safari refuses.
export function request(onChange) {
  release();
  listener = onChange;
  acquire();
}

async function acquire() {
  const ownListener = listener;
  // Old browsers have no lock, and a phone that is saving power refuses it.
  const granted = await navigator.wakeLock?.request("screen").catch(() => null);
  if (listener !== ownListener || lock) return granted?.release();
  lock = granted ?? null;
  lock?.addEventListener("release", () => {
    if (lock !== granted) return;
    lock = null;
    if (!document.hidden) listener(false);
  });
  listener(Boolean(lock) && !isLockIgnored());
}

export function release() {
  const held = lock;
  lock = null;
  listener = null;
  held?.release();
}

// After a reload there has been no tap, so Safari has refused the lock. Any tap lets us ask again.
document.addEventListener("click", () => listener && !lock && acquire(), true);
