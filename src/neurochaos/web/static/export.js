// The dialog that writes the files.

import { sendRereading, stopRereading } from "./api.js";
import { $, $$ } from "./dom.js";
import { onSubmit } from "./submit.js";

onSubmit({
  async write({ report, model }) {
    $("#written").replaceChildren();
    const notes = await sendRereading("write", { report: report.checked, model: model?.checked ?? false });
    $("#written").replaceChildren(...notes.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
    for (const box of $$("#write :checked")) box.disabled = true; // these now stay up to date
    $("#write [value=close]").focus();
  },
});

$("#write-dialog").addEventListener("close", () => {
  $("#written").replaceChildren();
  stopRereading();
});
