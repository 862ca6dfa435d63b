// Join the views, the keys and the server's news.

import { Answers } from "./answers.js";
import { act as actOr, get, send, states } from "./api.js";
import { Cards } from "./cards.js";
import { $, $$, fill } from "./dom.js";
import "./export.js";
import { listClasses } from "./forms.js";
import { Picker } from "./picker.js";

const TABS = ["label", "answers", "audit", "data"];
const cards = new Cards("label"), auditCards = new Cards("audit"), answers = new Answers();
const picker = new Picker((name) => act(() => view?.label(name)));
let state = await get("state");
let view = null; // what the keys label: cards, the list of answers, or nothing

const act = (job) => actOr(job, () => view?.refresh());
const currentTab = () => (TABS.includes(location.hash.slice(1)) ? location.hash.slice(1) : "label");

function showTab() {
  const tab = currentTab();
  const wanted = { label: cards, answers, audit: state.isAuditing ? auditCards : null }[tab] ?? null;
  const shown = [tab, wanted instanceof Cards && "cards"];
  for (const element of $$("[data-view]")) {
    element.hidden = !element.dataset.view.split(" ").some((name) => shown.includes(name));
  }
  for (const link of $$("nav a")) link.ariaCurrent = link.hash === `#${tab}` ? "page" : null;
  if (wanted === view) return;
  view?.leave();
  view = wanted;
  view?.enter();
}

function goTo(tab) {
  location.hash = tab;
  showTab();
}

function showRow(row) {
  goTo("label");
  cards.show(row);
}

const commands = {
  confirm: () => act(() => view?.confirm()),
  clear: () => act(() => view?.label("")),
  skip: () => act(() => view?.skip?.()),
  undo: () => act(() => {
    const result = send("undo", {}, "undone");
    return view ? view.undoing(result) : result;
  }),
  "end-audit": () => act(() => send("end-audit", {}, "gave up the audit")),
  classes: () => $("#classes-dialog").showModal(),
  write: () => $("#write-dialog").showModal(),
  help: () => $("#help-dialog").showModal(),
  "select-page": () => answers.select("page"),
  "select-all": () => answers.select("all"),
  "select-none": () => answers.select("none"),
  "previous-page": () => answers.turnPage(-1),
  "next-page": () => answers.turnPage(1),
};

const turnTab = (step) => goTo(TABS.at((TABS.indexOf(currentTab()) + step) % TABS.length));
const keys = {
  Enter: commands.confirm,
  Delete: commands.clear,
  ArrowRight: commands.skip,
  ArrowLeft: () => view && commands.undo(),
  " ": () => view?.space(),
  "=": commands.classes,
  "?": commands.help,
  "+": () => $("#name").focus(),
  "[": () => turnTab(-1),
  "]": () => turnTab(1),
  "/": () => {
    goTo("answers");
    $("#query input").focus();
  },
};
const listKeys = {
  ArrowDown: (event) => answers.move(answers.across, event.shiftKey),
  ArrowUp: (event) => answers.move(-answers.across, event.shiftKey),
  ArrowRight: (event) => answers.move(1, event.shiftKey),
  ArrowLeft: (event) => answers.move(-1, event.shiftKey),
  ".": () => $("#list .cursor [data-show]")?.click(),
  PageDown: commands["next-page"],
  PageUp: commands["previous-page"],
  Escape: commands["select-none"],
};

function jobOfKey(event) {
  const { key } = event;
  const target = event.target.closest("dialog") ? document.body : event.target; // it has just closed
  const isTyping = target.matches("input:not([type=checkbox]), select, audio");
  if ((event.ctrlKey || event.metaKey) && !event.altKey) {
    if (key === "s") return commands.write;
    return isTyping ? null : { z: commands.undo, a: view === answers && commands["select-all"] }[key];
  }
  if (isTyping) return key === "Escape" && (() => target.blur());
  if (target.matches("button, a") && ["Enter", " "].includes(key)) return null;
  if (event.altKey && key.length > 1) return null; // Alt and an arrow are the browser's
  if (view === answers && key in listKeys) return listKeys[key];
  if (event.repeat) return null; // a key that is held down would label rows that nobody saw
  const name = picker.classOfKey(key);
  if (view && name !== undefined) return () => act(() => view.label(name));
  if (key in keys) return keys[key];
  if (view && key.length === 1) $("#name").focus(); // the key then types into the box
  return null;
}

document.addEventListener("keydown", (event) => {
  const job = !event.defaultPrevented && !$("dialog[open]") && jobOfKey(event);
  if (!job) return;
  event.preventDefault();
  job(event);
});

// A menu that was used with the pointer gives the keys back to the list.
$("#query").addEventListener("change", ({ target }) => target.matches("select:hover") && target.blur());

document.addEventListener("click", async (event) => {
  const control = event.target.closest("button, a"), map = event.target.closest("#side .map");
  // After a click, Enter must agree with the guess, and not press the same button again.
  if (control && event.detail && !control.closest("dialog")) control.blur();
  const { do: command, give, show, list } = control?.dataset ?? {};
  if (command) commands[command]();
  if (give) act(() => view?.label(give));
  if (show) showRow(Number(show));
  if (list) {
    $("#query").reset();
    $("#query").elements.show.value = list;
    goTo("answers");
  }
  if (map) {
    const { left, top, width, height } = map.getBoundingClientRect();
    showRow((await get("nearest", { across: (event.x - left) / width, down: (event.y - top) / height }))[0]);
  }
});
addEventListener("hashchange", showTab);

let before = null;
for await (state of states(state)) {
  if (picker.update(state.buttons)) answers.setClasses(state);
  if (fill($("#side"), state.side)) cards.drawRing();
  fill($("#audit-state"), state.audit);
  listClasses(state);
  document.body.classList.toggle("learning", state.isLearning);
  // For tests and benchmarks: how many labels the answers allow for, and the accuracy too.
  document.body.dataset.learned = state.nLearned;
  document.body.dataset.labels = state.isLearning ? "" : state.counts.reduce((a, b) => a + b, 0);
  $("[data-do=undo]").disabled = !state.canUndo;
  showTab();
  if (before && (view === answers ? state.version !== before.version : state.updates !== before.updates)) view?.refresh();
  before = state;
}
