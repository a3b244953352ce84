// Dice that tumble, and a result that plays itself through. Each happens once, and never if motion is to be reduced.
const TUMBLE_MS = 700;
const TUMBLED = [
  { transform: "translate(-7rem, -1.5rem) rotate(-540deg) scale(0.6)", opacity: 0, easing: "ease-in" },
  { transform: "translate(-3rem, 0.3rem) rotate(-250deg)", opacity: 1, offset: 0.35, easing: "ease-out" },
  { transform: "translate(-1.2rem, -0.9rem) rotate(-110deg)", offset: 0.6, easing: "ease-in" },
  { transform: "translate(-0.2rem, 0) rotate(-15deg)", offset: 0.85 },
  {},
];

function isNew(key) {
  const stored = `village seen ${key}`;
  const wasSeen = sessionStorage.getItem(stored) !== null;
  sessionStorage.setItem(stored, "");
  return !wasSeen;
}

document.addEventListener("shown", () => {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const dice = document.querySelector("[data-tumble]");
  if (dice && isNew(dice.dataset.tumble)) {
    for (const [place, die] of [...dice.children].entries()) {
      die.animate(TUMBLED, { duration: TUMBLE_MS + 150 * place });
    }
  }
  const result = document.querySelector("[data-autoplay]");
  if (result && isNew(result.dataset.autoplay)) result.querySelector("[data-play]").click();
});
