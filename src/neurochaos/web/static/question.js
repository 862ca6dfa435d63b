// The page that asks what the work is: to sort into classes, to give tags, or to find one thing.

import { sendRereading, showProblem, showRefusal, states } from "./api.js";
import { $, $$ } from "./dom.js";
import { onSubmit } from "./submit.js";

const choices = $$("[data-purpose]");

async function begin(purpose, values = {}) {
  choices.forEach((button) => (button.disabled = true));
  showProblem("");
  try {
    await sendRereading(purpose, values);
    location.replace(location.pathname);
  } catch (error) {
    choices.forEach((button) => (button.disabled = false));
    throw error;
  }
}

for (const button of choices) {
  button.addEventListener("click", () => {
    const { purpose } = button.dataset;
    for (const other of choices) other.ariaCurrent = other === button ? "true" : null;
    $("#find").hidden = purpose !== "find";
    if (purpose === "find") $("#find input").focus();
    else begin(purpose).catch(showRefusal);
  });
}

onSubmit({ find: ({ name, like }) => begin("find", { name: name.value, like: like?.value ?? "" }) });

document.addEventListener("keydown", (event) => {
  const { key, target } = event, button = choices.find(({ dataset }) => dataset.key === key);
  if (key === "Escape") (target.matches("input") ? target.blur() : $("header a")?.click());
  if (!button || target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  button.click();
});
document.body.dataset.asking = ""; // for tests and benchmarks

for await (const _ of states()); // which reloads this tab once another has answered
