// The menu closes once something in it is chosen, and on Escape.
const menu = () => document.getElementById("menu");

function closeMenu() {
  if (menu()) menu().open = false;
}

for (const name of ["submit", "change"]) document.addEventListener(name, closeMenu);

// The browser may bring a page back just as it was left.
addEventListener("pagehide", closeMenu);

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !menu()?.open) return;
  closeMenu();
  menu().querySelector("summary").focus();
});

// What the menu covers is out of the keyboard's reach too.
document.addEventListener(
  "toggle",
  ({ target }) => {
    if (target === menu()) document.querySelector("main").inert = target.open;
  },
  true,
);
