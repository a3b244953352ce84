// Steps a village through its turns. The slider's last position is the finished village.
function showStep(stepper, position) {
  const slider = stepper.querySelector("input[type=range]");
  slider.value = position;
  const step = slider.value === slider.max ? 10 : Number(slider.value);
  for (const part of stepper.querySelectorAll("[data-step]")) {
    part.toggleAttribute("hidden", Number(part.dataset.step) !== step);
  }
  for (const drawing of stepper.querySelectorAll("[data-from]")) {
    drawing.toggleAttribute("hidden", Number(drawing.dataset.from) > step);
    drawing.classList.toggle("new", Number(drawing.dataset.from) === step);
  }
  for (const veil of stepper.querySelectorAll("[data-until]")) {
    veil.toggleAttribute("hidden", Number(veil.dataset.until) <= step);
  }
  for (const tile of stepper.querySelectorAll(".tiles [data-go]")) {
    tile.setAttribute("aria-current", tile.dataset.go === slider.value);
  }
  slider.setAttribute("aria-valuetext", stepper.querySelector(".story > :not([hidden]) h3").textContent.trim().replace(/\s+/g, " "));
}

const TURN_MS = 1100;
// The timer of each stepper that is playing itself through.
const playing = new WeakMap();

// A screen reader is not told of each turn as they go by.
function showPlaying(stepper) {
  stepper.querySelector("[data-play]").setAttribute("aria-pressed", playing.has(stepper));
  stepper.querySelector(".story").setAttribute("aria-live", playing.has(stepper) ? "off" : "polite");
}

function stopPlaying(stepper) {
  clearTimeout(playing.get(stepper));
  playing.delete(stepper);
  showPlaying(stepper);
}

function playFrom(stepper, position) {
  const slider = stepper.querySelector("input[type=range]");
  if (!stepper.isConnected || !slider) return;
  playing.set(stepper, setTimeout(playFrom, TURN_MS, stepper, position + 1));
  showPlaying(stepper);
  showStep(stepper, position);
  if (position >= Number(slider.max)) stopPlaying(stepper);
}

document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-stepper] input")) return;
  stopPlaying(target.closest("[data-stepper]"));
  showStep(target.closest("[data-stepper]"), target.value);
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-move], [data-go], [data-play]");
  if (!button) return;
  const stepper = button.closest("[data-stepper]");
  const slider = stepper.querySelector("input[type=range]");
  if ("play" in button.dataset && !playing.has(stepper)) return playFrom(stepper, slider.value === slider.max ? 0 : Number(slider.value));
  stopPlaying(stepper);
  if ("play" in button.dataset) return;
  const steps = Number(slider.max) + 1;
  showStep(stepper, button.dataset.go ?? (Number(slider.value) + Number(button.dataset.move) + steps) % steps);
  stepper.querySelector(".village").scrollIntoView({ block: "nearest" });
});
