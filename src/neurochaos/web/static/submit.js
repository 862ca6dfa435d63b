// What every form does when it is submitted.

import { showProblem } from "./api.js";
import { $ } from "./dom.js";

// Run a form's job with its button held down, and show a refusal beside the form.
export async function attempt(form, job) {
  const warning = form.closest("dialog")?.querySelector("p.warning");
  const say = warning ? (text) => (warning.textContent = text) : showProblem;
  const button = $("button.primary", form), text = button?.textContent;
  say("");
  if (button) Object.assign(button, { disabled: true, textContent: "Working…" });
  await job(form.elements).catch((error) => say(error.message));
  if (button) Object.assign(button, { disabled: false, textContent: text });
}

// `jobs` are by the id of their form, which need not be in the page yet.
export function onSubmit(jobs) {
  document.addEventListener("submit", (event) => {
    const form = event.target, job = jobs[form.getAttribute("id")];
    if (!job || event.submitter?.value === "close") return;
    event.preventDefault();
    attempt(form, job);
  });
}
