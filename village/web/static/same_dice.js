// The link that gives a friend the same dice, and the button that shares it. We build the link
// here, because only the browser knows the page's whole address.
import { tell } from "./toast.js";

// These host names mean "this computer", so on a friend's device a link with one of them leads nowhere.
const THIS_COMPUTER = /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\])$/;

const part = (id) => document.getElementById(id);
const isOnlyHere = () => THIS_COMPUTER.test(new URL(part("seed-link").href).hostname);

function showLink() {
  if (!part("seed-link")) return;
  part("link").value = `${part("seed-link").href}?${new URLSearchParams({ seed: part("seed").value })}`;
  part("only-here").hidden = !isOnlyHere();
}

// Browsers offer `navigator.clipboard` only over HTTPS and on localhost. Elsewhere, as under --lan,
// we copy with the older `execCommand`.
async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const field = part("link");
  field.value = text;
  field.select();
  const isCopied = document.execCommand("copy");
  showLink();
  if (!isCopied) throw new Error("not copied");
}

// The message always has the word that the dice come from, which a friend can type into any copy of
// the page. It has the link too, unless the link works only on this computer.
async function share(button) {
  if (!part("seed").reportValidity()) return;
  const invitation = button.dataset.invitation.replace("{seed}", () => part("seed").value.trim());
  const text = isOnlyHere() ? invitation : `${invitation} ${part("link").value}`;
  try {
    if (navigator.share) return await navigator.share({ text });
  } catch (error) {
    // The player closed the share sheet. After any other failure, copying may still work.
    if (error.name === "AbortError") return;
  }
  await copy(text).then(
    () => (part("shared").textContent = button.dataset.copied),
    () => tell(button.dataset.notCopied, "problem"),
  );
}

for (const name of ["shown", "input"]) document.addEventListener(name, showLink);
document.addEventListener("focusin", ({ target }) => target.id === "link" && target.select());
document.addEventListener("click", ({ target }) => {
  const button = target.closest("#share-link");
  if (button) share(button);
});
