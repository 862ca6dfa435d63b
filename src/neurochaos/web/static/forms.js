// The forms: the columns, and the audit's draw.

import { send, sendRereading } from "./api.js";
import { $, $$ } from "./dom.js";
import { onSubmit } from "./submit.js";

const jobs = {
  "start-audit": ({ n, precision, commonest }) =>
    send("start-audit", { n: n.value, precision: precision.value, commonest: commonest.value === "accept" }, "drew an audit"),

  "accept-commonest": () => send("accept-commonest", {}, "accepted the commonest class"),

  async columns({ label, group, new: name, move, other, role }) {
    const changed = $$("#columns [data-column]").filter((select) => select.value !== select.dataset.was);
    const roles = Object.fromEntries(changed.map((select) => [select.dataset.column, select.value]));
    if (other?.value) roles[other.value] = role.value;
    await sendRereading("columns", { label: label.value || name.value, group: group.value || null, roles, move: move.checked });
    location.reload();
  },
};

onSubmit(jobs);
$("#columns").elements.label.addEventListener("change", ({ target }) => {
  $("#new-label").hidden = target.value !== "";
  $("#move-labels").hidden = target.selectedOptions[0].defaultSelected;
});
