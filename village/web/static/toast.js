// The toast, which is the one line that says what is going on.

// These are the scripts' messages in the player's language, such as `words.offline`.
export const words = document.body.dataset;
const toast = document.getElementById("toast");
const retry = document.getElementById("retry");

// Shows a text, or hides the toast if the text is empty. `kind` is one of these:
// - "working": something is under way.
// - "problem": something has failed. The text stays until the player goes on.
// - "lost": the program does not answer. The text stays until the program answers again.
// - "news": something good has happened that the player did not ask about.
// - "unseen": the text is for screen readers alone.
// If `again` is given, the toast has a button "Try again" that calls it.
export function tell(text, kind = "", again = null) {
  toast.firstElementChild.textContent = text;
  toast.className = text ? kind : "unseen";
  retry.hidden = !again;
  retry.onclick = again;
}

// Returns the kind of the text that is shown.
export const telling = () => toast.className;

// A player who taps or types has seen the problem. A click that a script makes proves no such thing.
function dismissProblem({ target, isTrusted }) {
  if (!isTrusted || telling() !== "problem" || target === retry) return;
  // An offer to try again stays until the player taps the toast itself.
  if (retry.hidden || toast.contains(target)) tell("");
}

document.addEventListener("click", dismissProblem, true);
document.addEventListener("input", dismissProblem, true);
tell("");
