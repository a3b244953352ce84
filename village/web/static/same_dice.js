// The link that gives a friend the same dice. Only the browser knows the whole address.
function showLink() {
  const [seed, page, link] = ["seed", "seed-link", "link"].map((id) => document.getElementById(id));
  if (page) link.value = `${page.href}?${new URLSearchParams({ seed: seed.value })}`;
}

for (const name of ["shown", "input"]) document.addEventListener(name, showLink);
document.addEventListener("focusin", ({ target }) => target.id === "link" && target.select());
