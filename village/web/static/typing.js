// Tapping a village in, and typing ten rolls.
import { tell } from "./toast.js";

const diceIn = (text) => text.match(/[0-9⚀-⚅]/g)?.length ?? 0;

// The taps are kept until the village is sent, so that a reload loses none.
const draftOf = (form) => `village draft ${form.getAttribute("action")}`;

function paint(cell, letter) {
  const brush = letter && cell.form.querySelector(`[name=brush][value="${letter}"]`).labels[0];
  cell.querySelector("input").value = letter;
  cell.firstElementChild.replaceChildren(brush ? brush.querySelector("svg").cloneNode(true) : "");
  cell.setAttribute("aria-label", brush ? `${cell.dataset.cell}, ${brush.textContent.trim()}` : cell.dataset.empty);
  cell.form.querySelector("output").value = cell.form.querySelectorAll("[data-cell] svg").length;
}

document.addEventListener("click", ({ target }) => {
  const cell = target.closest("[data-cell]");
  if (!cell) return;
  const { form } = cell;
  const letter = form.querySelector("[name=brush]:checked").value;
  const drawn = cell.querySelector("input").value;
  if (!drawn && form.querySelector("output").value === form.dataset.most) return tell(form.dataset.full, "problem");
  paint(cell, drawn === letter ? "" : letter);
  sessionStorage.setItem(draftOf(form), JSON.stringify(Object.fromEntries(new FormData(form))));
});

document.addEventListener("shown", () => {
  const form = document.getElementById("tapped");
  if (!form) return;
  const draft = JSON.parse(sessionStorage.getItem(draftOf(form)) ?? "{}");
  for (const cell of form.querySelectorAll("[data-cell]")) paint(cell, draft[cell.dataset.cell] ?? "");
});

document.addEventListener("reset", ({ target }) => sessionStorage.removeItem(draftOf(target)));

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
