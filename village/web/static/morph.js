// Makes the page match new markup, leaving alone what has not changed and what the player is in the middle of.
const served = new WeakMap();

export const isEdited = (field) =>
  field.type === "radio" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;

const fieldsOf = (form) => [...form.querySelectorAll("input, textarea")];

function isInUse(element) {
  if (element.matches("form[data-keep]")) return fieldsOf(element).some(isEdited);
  if (element.matches("form[data-autosave]")) return element.contains(document.activeElement) || "unsaved" in element.dataset;
  return false;
}

const holdsAnEditedForm = (node) => node.querySelectorAll && [node, ...node.querySelectorAll("form")].some((form) => form.matches("[data-keep]") && isInUse(form));
const uploadOf = (node) => (node.matches?.("label, .camera") ? node.querySelector("[data-upload]") : node)?.dataset?.upload;
const identity = (node) => [node.nodeName, node.id, uploadOf(node)].join();

function copyAttributes(old, fresh) {
  // A fold is opened when the program first asks for that. Otherwise it stays as the player left it.
  const asked = fresh.open && !(served.get(old) ?? false);
  if (old.nodeName === "DETAILS") {
    served.set(old, fresh.open);
    fresh.open = old.open || asked;
  }
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name) && name !== "aria-busy") old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
}

function copyChildren(old, fresh) {
  const spare = [...old.childNodes];
  const wanted = [...fresh.childNodes].map((node) => {
    const place = spare.findIndex((other) => identity(other) === identity(node));
    return place < 0 ? node : morph(spare.splice(place, 1)[0], node);
  });
  // What is half filled in stays where it is, even if the program no longer asks for it.
  const kept = spare.filter(holdsAnEditedForm);
  for (const node of spare) kept.includes(node) || node.remove();
  let next = old.firstChild;
  for (const node of wanted) {
    while (kept.includes(next)) next = next.nextSibling;
    node === next ? (next = next.nextSibling) : old.insertBefore(node, next);
  }
}

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (!isInUse(old)) {
    const slider = old.matches("[data-stepper]") && old.querySelector("input[type=range]");
    const step = slider && isEdited(slider) && slider.value;
    copyAttributes(old, fresh);
    if (!old.dataset.load) copyChildren(old, fresh);
    if (old.matches("input:not([type=file], [type=hidden], [name=brush]), textarea")) Object.assign(old, { value: fresh.value, checked: fresh.checked });
    if (step && old.querySelector("input[type=range]")) {
      showStep(old, step);
      showPlaying(old);
    }
  }
  return old;
}

export function noteFolds(root) {
  for (const fold of root.querySelectorAll("details")) if (!served.has(fold)) served.set(fold, fold.open);
}
