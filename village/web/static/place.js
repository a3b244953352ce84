// Each entry of the browser's history remembers how far down its page was, so that Back returns there.
const RESTING_MS = 200;
let resting = null;

function notePlace() {
  clearTimeout(resting);
  if (history.state?.top !== scrollY) history.replaceState({ top: scrollY }, "");
}

addEventListener("scroll", () => {
  clearTimeout(resting);
  resting = setTimeout(notePlace, RESTING_MS);
});
document.addEventListener("click", notePlace, true);

// Asked as the entry becomes the current one. A new entry has no place yet.
export function rememberedPlace() {
  clearTimeout(resting);
  return history.state?.top;
}
