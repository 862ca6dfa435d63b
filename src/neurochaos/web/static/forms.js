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
    await send("add-class", { name: text }, `added ${text}`);
  },

  "start-audit": ({ n, precision }) => send("start-audit", { n: n.value, precision: precision.value }, "drew an audit"),

  async columns({ label, group, new: name }) {
    const changed = $$("#columns [data-column]").filter((select) => select.value !== select.dataset.was);
    const roles = Object.fromEntries(changed.map((select) => [select.dataset.column, select.value]));
    await sendRereading("columns", { label: label.value || name.value, group: group.value || null, roles });
    location.reload();
  },

  async write({ report, model }) {
    $("#written").replaceChildren();
    const notes = await sendRereading("write", { report: report.checked, model: model.checked });
    $("#written").replaceChildren(...notes.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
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
$("#columns").elements.label.addEventListener("change", (event) => ($("#new-label").hidden = event.target.value !== ""));

export function listClasses({ classes, counts }) {
  const list = $("#class-list");
  const focused = [...list.children].indexOf(document.activeElement.closest("form"));
  if (JSON.stringify(classes) !== list.dataset.classes) {
    list.dataset.classes = JSON.stringify(classes);
    list.replaceChildren(...classes.map(classLine));
    if (focused >= 0) $("input", list.children[focused] ?? $("#add-class")).focus();
  }
  $$("small", list).forEach((small, position) => (small.textContent = counted(counts[position], "label")));
}

function classLine(old) {
  const form = $("#class-line").content.firstElementChild.cloneNode(true);
  const rename = (name, description) => attempt(form, () => send("rename-class", { old, new: name }, description));
  form.elements.name.value = old;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    rename(form.elements.name.value, `${old} is now ${form.elements.name.value}`);
  });
  $("[type=button]", form).addEventListener("click", () => rename("", `removed ${old}`));
  return form;
}
