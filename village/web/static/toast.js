// The one line that says what is going on.
export const words = document.body.dataset;
const toast = document.getElementById("toast");
const retry = document.getElementById("retry");

// `kind` is "working", "problem", "lost", or "unseen" for screen readers alone. `again` is what "Try again" does.
export function tell(text, kind = "", again = null) {
  toast.firstElementChild.textContent = text;
  toast.className = text ? kind : "unseen";
  retry.hidden = !again;
  retry.onclick = again;
}

export const telling = () => toast.className;

// A problem has been seen once the player goes on, unless it still offers to try again.
const dismiss = ({ target }) => telling() === "problem" && target !== retry && (retry.hidden || toast.contains(target)) && tell("");
for (const name of ["click", "input"]) document.addEventListener(name, dismiss, true);
tell("");
