// The page of a search: one item, two keys, and how many may be left.

import { act, states } from "./api.js";
import { Cards, enlarge } from "./cards.js";
import { $, $$, fill } from "./dom.js";
import "./export.js";
import { highlight } from "./highlight.js";
import { Keyboard } from "./keyboard.js";

const cards = new Cards("search", (card) => {
  const words = $$("mark", card.reasons).map((mark) => mark.textContent);
  for (const text of $$(".text", card.item)) highlight(text, words);
});
delete cards.keys.Enter; // a search shows no guess to agree with

const commands = {
  skip: () => act(() => cards.skip()),
  undo: () => act(() => cards.undo()),
  enlarge,
  write: () => $("#write-dialog").showModal(),
  help: () => $("#help-dialog").showModal(),
};
const keyboard = new Keyboard({
  view: () => cards,
  mayCreate: false,
  commands,
  keys: { "?": commands.help },
  controlKeys: { s: commands.write, z: commands.undo },
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-show]");
  if (!button) return;
  keyboard.reset();
  cards.show(Number(button.dataset.show));
});

cards.enter();
let updates = null;
for await (const state of states()) {
  fill($("#side"), state.side);
  if ($("#methods").textContent !== state.methods) $("#methods").textContent = state.methods;
  $("[data-do=undo]").disabled = !state.canUndo;
  document.body.dataset.learned = state.nLearned; // for tests and benchmarks
  if (state.updates !== updates) cards.refresh();
  updates = state.updates;
}
