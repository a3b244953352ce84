// Tapping a village in, and typing ten rolls.
const diceIn = (text) => text.match(/[0-9⚀-⚅]/g)?.length ?? 0;

document.addEventListener("click", ({ target }) => {
  const cell = target.closest("[data-cell]");
  if (!cell) return;
  const { form } = cell;
  const [field, brush] = [cell.querySelector("input"), form.querySelector("[name=brush]:checked")];
  const erasing = field.value === brush.value;
  field.value = erasing ? "" : brush.value;
  cell.firstElementChild.replaceChildren(erasing ? "" : brush.parentElement.querySelector("svg").cloneNode(true));
  cell.setAttribute("aria-label", erasing ? cell.dataset.empty : `${cell.dataset.cell}, ${brush.parentElement.textContent.trim()}`);
  form.querySelector("output").value = form.querySelectorAll("[data-cell] svg").length;
});

document.addEventListener("input", ({ target: box, inputType }) => {
  if (!("dice" in box.dataset) || diceIn(box.value) !== 2 || inputType?.startsWith("delete")) return;
  const boxes = [...box.form.querySelectorAll("[data-dice]")];
  const next = boxes[boxes.indexOf(box) + 1];
  next?.focus();
  next?.select();
});

// What is typed between two rolls belongs to neither.
document.addEventListener("beforeinput", (event) => {
  const box = event.target;
  const isFresh = "dice" in box.dataset && box.selectionEnd - box.selectionStart === box.value.length;
  if (isFresh && /^[\s,;]$/.test(event.data ?? "")) event.preventDefault();
});

// A whole log that is pasted into one turn's box goes to the box for logs.
document.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text");
  if (!("dice" in event.target.dataset) || diceIn(text) <= 2) return;
  event.preventDefault();
  Object.assign(event.target.form.elements.log, { value: text }).focus();
});
