// The dialog that adds, describes, renames, merges and removes classes or tags, and chooses the
// catch-all. What is typed in a box is saved on leaving it.

import { send } from "./api.js";
import { $, $$, counted } from "./dom.js";
import { matchRank } from "./names.js";
import { attempt, onSubmit } from "./submit.js";

const dialog = $("#classes-dialog"), list = $("#class-list"), finder = $("#add-class [name=name]"), chooser = $("#other");
const saving = new WeakMap(); // for each line, its changes that are under way

onSubmit({
  async "add-class"({ text }) {
    const values = { name: finder.value, text: text.value };
    showAll();
    finder.focus();
    await send("add-class", values, `added ${values.name}`);
  },
});

// A refusal brings the dialog back, as Done may have closed it since. Resolves with whether it held.
async function change(action, values, description) {
  let isSaved = false;
  await attempt(list, () => send(action, values, description).then(() => (isSaved = true), (error) => {
    if (!dialog.open) dialog.showModal();
    throw error;
  }));
  return isSaved;
}

// A line's changes go in turn, as each must name the class as the last one left it.
function inTurn(form, job) {
  saving.set(form, Promise.resolve(saving.get(form)).then(job));
}

// Enter, leaving the box and Done may each ask for the same change.
function save(form) {
  const { name, text } = form.elements, newName = name.value.trim(), newText = text.value.trim();
  const hasNewName = newName !== name.defaultValue, hasNewText = newText !== text.defaultValue;
  inTurn(form, async () => {
    const old = name.defaultValue;
    if (!form.isConnected) return;
    if (hasNewText && newText !== text.defaultValue && (await change("describe-class", { name: old, text: newText }, `described ${old}`))) {
      text.defaultValue = newText;
    }
    if (!hasNewName || newName === old) return;
    if (newName && (await change("rename-class", { old, new: newName }, `${old} is now ${newName}`))) name.defaultValue = newName;
    else name.value = old;
  });
}

const undo = () => change("undo", {}, "undone");

function filter() {
  for (const form of list.children) form.hidden = matchRank(finder.value.trim(), form.elements.name.defaultValue) < 0;
}

function showAll() {
  $("#add-class").reset();
  filter();
}

function classLine(slot) {
  const form = $("#class-line").content.firstElementChild.cloneNode(true), { name } = form.elements;
  form.dataset.slot = slot;
  form.addEventListener("change", () => save(form));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    save(form);
  });
  $("[type=button]", form).addEventListener("click", () => {
    inTurn(form, () => form.isConnected && change("rename-class", { old: name.defaultValue, new: "" }, `removed ${name.defaultValue}`));
  });
  return form;
}

// A box in which something is half typed is left alone.
function show(box, value) {
  if (box.value.trim() === box.defaultValue && box.defaultValue !== value) box.value = value;
  box.defaultValue = value;
}

// A line belongs to a slot, so that it keeps the focus while its class is renamed.
export function listClasses({ classes, slots, descriptions, counts, other }) {
  const hadFocus = list.contains(document.activeElement), lines = new Map();
  for (const form of [...list.children]) {
    if (slots.includes(Number(form.dataset.slot))) lines.set(Number(form.dataset.slot), form);
    else form.remove();
  }
  slots.forEach((slot, position) => {
    const form = lines.get(slot) ?? classLine(slot);
    if (list.children[position] !== form) list.insertBefore(form, list.children[position] ?? null);
    show(form.elements.name, classes[position]);
    show(form.elements.text, descriptions[position]);
    $("small", form).textContent = counted(counts[position], "label");
  });
  if (hadFocus && !list.contains(document.activeElement)) {
    finder.value = "";
    finder.focus();
  }
  filter();
  if (!chooser || chooser.dataset.shown === JSON.stringify([classes, other])) return;
  chooser.dataset.shown = JSON.stringify([classes, other]);
  $("optgroup", chooser).replaceChildren(...classes.map((name) => new Option(name, JSON.stringify(name))));
  chooser.value = JSON.stringify(other);
}

finder.addEventListener("input", filter);
chooser?.addEventListener("change", () => change("choose-other", { other: JSON.parse(chooser.value) }, "chose the catch-all"));
$("#undo-class").addEventListener("click", undo);
dialog.addEventListener("close", () => {
  [...list.children].forEach(save);
  showAll();
});
dialog.addEventListener("keydown", (event) => {
  const { key, target } = event, boxes = target.matches("input") ? $$(`form:not([hidden]) [name=${target.name}]`, dialog) : [];
  const step = { ArrowDown: 1, ArrowUp: -1 }[key], next = step && boxes[boxes.indexOf(target) + step];
  if (next) {
    next.focus();
    next.select();
  } else if (key === "z" && (event.ctrlKey || event.metaKey) && !event.repeat && target.value === (target.defaultValue ?? target.value)) {
    undo();
  } else {
    return;
  }
  event.preventDefault();
});
