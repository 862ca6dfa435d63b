// The forms: classes, columns and the audit's draw.

import { send, sendRereading } from "./api.js";
import { $, $$, counted } from "./dom.js";
import { attempt, onSubmit } from "./submit.js";

const jobs = {
  async "add-class"({ name }) {
    const text = name.value;
    name.value = "";
    filterClasses();
    await send("add-class", { name: text }, `added ${text}`);
  },

  "start-audit": ({ n, precision, commonest }) =>
    send("start-audit", { n: n.value, precision: precision.value, commonest: commonest.value === "accept" }, "drew an audit"),

  "accept-commonest": () => send("accept-commonest", {}, "accepted the commonest class"),

  async columns({ label, group, new: name, move }) {
    const changed = $$("#columns [data-column]").filter((select) => select.value !== select.dataset.was);
    const roles = Object.fromEntries(changed.map((select) => [select.dataset.column, select.value]));
    await sendRereading("columns", { label: label.value || name.value, group: group.value || null, roles, move: move.checked });
    location.reload();
  },
};

onSubmit(jobs);
$("#columns").elements.label.addEventListener("change", ({ target }) => {
  $("#new-label").hidden = target.value !== "";
  $("#move-labels").hidden = target.selectedOptions[0].defaultSelected;
});

$("#add-class").addEventListener("input", filterClasses);
$("#classes-dialog").addEventListener("close", () => {
  $("#add-class").reset();
  filterClasses();
});
$("#classes-dialog").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const boxes = $$("#classes-dialog form:not([hidden]) input");
  const next = step && boxes[boxes.indexOf(event.target) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.select();
});

function filterClasses() {
  const wanted = $("#add-class input").value.trim().toLowerCase();
  for (const form of $$("#class-list form")) form.hidden = !$("input", form).defaultValue.toLowerCase().includes(wanted);
}

export function listClasses({ classes, counts }) {
  const list = $("#class-list");
  const wasFocused = list.contains(document.activeElement);
  if (JSON.stringify(classes) !== list.dataset.classes) {
    list.dataset.classes = JSON.stringify(classes);
    list.replaceChildren(...classes.map(classLine));
    if (wasFocused) {
      $("#add-class").reset();
      $("#add-class input").focus();
    }
    filterClasses();
  }
  $$("small", list).forEach((small, position) => (small.textContent = counted(counts[position], "label")));
}

function classLine(old) {
  const form = $("#class-line").content.firstElementChild.cloneNode(true);
  const rename = (name, description) => attempt(form, () => send("rename-class", { old, new: name }, description));
  form.elements.name.defaultValue = old;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    rename(form.elements.name.value, `${old} is now ${form.elements.name.value}`);
  });
  $("[type=button]", form).addEventListener("click", () => rename("", `removed ${old}`));
  return form;
}
