// The dialog that adds, renames, merges and removes classes. A new name is saved on leaving its box.

import { send } from "./api.js";
import { $, $$, counted } from "./dom.js";
import { matchRank } from "./names.js";
import { attempt, onSubmit } from "./submit.js";

const dialog = $("#classes-dialog"), list = $("#class-list"), finder = $("#add-class input");

onSubmit({
  async "add-class"() {
    const name = finder.value;
    showAll();
    await send("add-class", { name }, `added ${name}`);
  },
});

// A refusal brings the dialog back, as Done may have closed it since.
function change(form, action, values, description) {
  return attempt(form, () => send(action, values, description).catch((error) => {
    if (!dialog.open) dialog.showModal();
    throw error;
  }));
}

// Enter, leaving the box and Done may each ask for the same change.
async function rename(form, name, description) {
  if (form.dataset.sent) return;
  form.dataset.sent = "yes";
  await change(form, "rename-class", { old: form.dataset.class, new: name }, description);
  form.reset(); // the line goes with its class, unless the change was refused
  delete form.dataset.sent;
}

function save(form) {
  const old = form.dataset.class, name = form.elements.name.value.trim();
  if (name && name !== old) rename(form, name, `${old} is now ${name}`);
  else form.reset();
}

const undo = () => change($("#add-class"), "undo", {}, "undone");

function filter() {
  for (const form of list.children) form.hidden = matchRank(finder.value.trim(), form.dataset.class) < 0;
}

function showAll() {
  finder.value = "";
  filter();
}

function classLine(name) {
  const form = $("#class-line").content.firstElementChild.cloneNode(true);
  form.dataset.class = form.elements.name.defaultValue = name;
  form.addEventListener("change", () => save(form));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    save(form);
  });
  $("button", form).addEventListener("click", () => rename(form, "", `removed ${name}`));
  return form;
}

// Lines that stay are left alone, as a name may be half typed in one.
export function listClasses({ classes, counts }) {
  const hadFocus = list.contains(document.activeElement), lines = new Map();
  for (const form of [...list.children]) {
    if (classes.includes(form.dataset.class)) lines.set(form.dataset.class, form);
    else form.remove();
  }
  classes.forEach((name, position) => {
    const form = lines.get(name) ?? classLine(name);
    if (list.children[position] !== form) list.insertBefore(form, list.children[position] ?? null);
    $("small", form).textContent = counted(counts[position], "label");
  });
  if (hadFocus && !list.contains(document.activeElement)) {
    finder.value = "";
    finder.focus();
  }
  filter();
}

finder.addEventListener("input", filter);
$("#undo-class").addEventListener("click", undo);
dialog.addEventListener("close", () => {
  [...list.children].forEach(save);
  showAll();
});
dialog.addEventListener("keydown", (event) => {
  const { key, target } = event, boxes = $$("form:not([hidden]) input", dialog);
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
