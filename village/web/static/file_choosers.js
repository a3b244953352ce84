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

// Opens the camera app or the phone's photos, with no button of the page. Call this from a tap.
export function openChooser({ address, accept, isCameraApp, isMultiple }) {
  const input = document.createElement("input");
  Object.assign(input, { type: "file", accept, multiple: isMultiple, hidden: true });
  input.dataset.upload = address;
  if (isCameraApp) input.setAttribute("capture", "environment");
  document.body.append(input);
  // We let the player's own tap pass first, or the listener below would take it for a later tap.
  setTimeout(() => input.click());
}

function forgetOpenInput() {
  const hasNoButton = openInput?.parentElement === document.body;
  if (hasNoButton) openInput.remove();
  openInput = null;
}

// This listens on the window so as to come after the viewfinder, which may have taken the tap.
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
      // A backup is a file that the player still has, so only photos need to be kept for a reload.
      areKept: input.accept.includes("image"),
    });
  }
  // The input would otherwise report no change when the same file is chosen again.
  input.value = "";
  forgetOpenInput();
});
