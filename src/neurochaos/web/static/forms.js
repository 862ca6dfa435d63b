// The forms: classes, columns, the audit's draw and the export.

import { send, sendRereading, showProblem, stopRereading } from "./api.js";
import { $, $$, counted } from "./dom.js";

// Run a form's job with its button held down, and show a refusal beside the form.
async function attempt(form, job) {
  const warning = form.closest("dialog")?.querySelector("p.warning");
  const say = warning ? (text) => (warning.textContent = text) : showProblem;
  const button = $("button.primary", form), text = button?.textContent;
  say("");
  if (button) Object.assign(button, { disabled: true, textContent: "Working…" });
  await job(form.elements).catch((error) => say(error.message));
  if (button) Object.assign(button, { disabled: false, textContent: text });
}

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

  async write({ report, model }) {
    $("#written").replaceChildren();
    const notes = await sendRereading("write", { report: report.checked, model: model.checked });
    $("#written").replaceChildren(...notes.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
    for (const box of [report, model]) box.disabled = box.checked; // these now stay up to date
    $("#write [value=close]").focus();
  },
};

document.addEventListener("submit", (event) => {
  const form = event.target, job = jobs[form.getAttribute("id")];
  if (!job || event.submitter?.value === "close") return;
  event.preventDefault();
  attempt(form, job);
});
$("#write-dialog").addEventListener("close", () => {
  $("#written").replaceChildren();
  stopRereading();
});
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
