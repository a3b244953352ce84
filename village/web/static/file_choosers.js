// The file inputs that open the phone's camera app or its photos. Each input has the address for
// its files in `data-upload`. The files that the player chooses go to the queue in uploads.js.
import { sendFiles } from "./uploads.js";

// This is the input whose camera app or chooser is open, or null.
let openInput = null;

export const isChoosing = () => Boolean(openInput);

// Some browsers drop the photo if its input has left the page, as it may when the page is updated.
export function keepOpenInputInPage() {
  if (openInput && !openInput.isConnected) document.body.append(openInput);
}

// Opens the camera app or the phone's photos, through a hidden input that we make for the purpose.
// Call this while handling a tap.
export function openChooser({ address, accept, isCameraApp, isMultiple }) {
  const input = document.createElement("input");
  Object.assign(input, { type: "file", accept, multiple: isMultiple, hidden: true });
  input.dataset.upload = address;
  if (isCameraApp) input.setAttribute("capture", "environment");
  document.body.append(input);
  // We click the input only after the player's tap has reached the "click" listener below.
  // Otherwise that listener would see the tap last, and would set `openInput` back to null.
  setTimeout(() => input.click());
}

function forgetOpenInput() {
  const hasNoButton = openInput?.parentElement === document.body;
  if (hasNoButton) openInput.remove();
  openInput = null;
}

// A click reaches the window after the document, where viewfinder.js listens. So `defaultPrevented`
// tells us here whether the viewfinder has opened instead of the chooser.
addEventListener("click", ({ target, defaultPrevented }) => {
  const input = target.dataset.upload ? target : target.closest("label")?.querySelector("[data-upload]");
  openInput = defaultPrevented ? null : input;
});

document.addEventListener("cancel", forgetOpenInput, true);

document.addEventListener("change", ({ target: input }) => {
  if (!input.dataset.upload) return;
  const files = [...input.files];
  if (files.length) {
    sendFiles(input.dataset.upload, files, {
      button: input.closest(".camera")?.firstElementChild ?? input.closest("label"),
      ownWords: input.dataset,
      // Only photos are kept through a reload. The other kind of upload is a backup, and the player
      // still has that file.
      areKept: input.accept.includes("image"),
    });
  }
  // The input would otherwise report no change when the same file is chosen again.
  input.value = "";
  forgetOpenInput();
});
