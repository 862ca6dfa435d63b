// The page of a search: one item, two keys, and how many may be left.

import { act, send, states } from "./api.js";
import { Cards } from "./cards.js";
import { $, $$, fill, sleep } from "./dom.js";
import "./export.js";
import { highlight } from "./highlight.js";

const GLANCE_MS = 150; // a key that comes sooner than this after an item was meant for the last one
const LONG_TEXT = 400;
const nextFrame = () => new Promise(requestAnimationFrame);

let seen = null; // the card that has been on the screen for long enough to be labelled

const cards = new Cards("search", async (card) => {
  seen = null;
  delete $("#card").dataset.seen;
  if (!card) return;
  const words = $$("mark", card.reasons).map((mark) => mark.textContent);
  for (const text of $$(".text", card.item)) {
    text.classList.toggle("long", text.textContent.length > LONG_TEXT);
    highlight(text, words);
  }
  await Promise.allSettled($$("img", card.item).map((picture) => picture.decode()));
  await nextFrame(); // which a hidden tab never gets
  await sleep(GLANCE_MS);
  if (!card.item.isConnected) return;
  seen = card;
  $("#card").dataset.seen = card.row;
});

// Only once an answer is saved can the server tell that nothing else is left.
async function answer(job) {
  await act(job, () => cards.refresh());
  if (!$("#card").dataset.row) cards.refresh();
}

function give(name) {
  if (!seen) return;
  const { top, bottom } = seen.item.getBoundingClientRect(), middle = (top + bottom) / 2;
  // In a narrow window the page scrolls, and the item may be out of view.
  if (middle < 0 || middle > innerHeight) seen.item.scrollIntoView();
  else answer(() => cards.label(name));
}

const scroll = (lines) => () => $("#card .stage")?.scrollBy(0, 24 * lines);
const commands = {
  skip: () => answer(() => cards.skip()),
  undo: () => act(() => cards.undoing(send("undo", {}, "undone"))),
  write: () => $("#write-dialog").showModal(),
  help: () => $("#help-dialog").showModal(),
};
const scrollKeys = { ArrowDown: scroll(3), ArrowUp: scroll(-3), PageDown: scroll(15), PageUp: scroll(-15) };
const keys = {
  ...Object.fromEntries($$("[data-give]").map(({ dataset }) => [dataset.key, () => give(dataset.give)])),
  ArrowRight: commands.skip,
  ArrowLeft: commands.undo,
  " ": () => cards.space(),
  "?": commands.help,
};

function jobOfKey({ key, target, repeat, ctrlKey, metaKey, altKey }) {
  if (altKey) return null;
  if (key in scrollKeys) return scrollKeys[key];
  if (repeat) return null; // a key that is held down would label rows that nobody saw
  if (ctrlKey || metaKey) return { s: commands.write, z: commands.undo }[key];
  return key === " " && target.matches("button, audio") ? null : keys[key];
}

document.addEventListener("keydown", (event) => {
  const job = !$("dialog[open]") && jobOfKey(event);
  if (!job) return;
  event.preventDefault();
  job();
});

document.addEventListener("click", (event) => {
  const control = event.target.closest("button");
  if (!control || control.closest("dialog")) return;
  if (event.detail) control.blur(); // or Space would press it again
  const { do: command, give: name, show } = control.dataset;
  if (command) commands[command]();
  if (name) give(name);
  if (show) cards.show(Number(show));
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
