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
  for (const tile of stepper.querySelectorAll(".tiles [data-go]")) {
    tile.setAttribute("aria-current", tile.dataset.go === slider.value);
  }
  slider.setAttribute("aria-valuetext", stepper.querySelector(".story > :not([hidden]) h3").textContent.trim().replace(/\s+/g, " "));
}

document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-stepper] input")) showStep(target.closest("[data-stepper]"), target.value);
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-move], [data-go]");
  if (!button) return;
  const stepper = button.closest("[data-stepper]");
  const slider = stepper.querySelector("input[type=range]");
  const steps = Number(slider.max) + 1;
  showStep(stepper, button.dataset.go ?? (Number(slider.value) + Number(button.dataset.move) + steps) % steps);
  if (button.closest(".story")) stepper.querySelector("[data-move='1']").focus({ preventScroll: true });
  stepper.querySelector(".village").scrollIntoView({ block: "nearest" });
});
