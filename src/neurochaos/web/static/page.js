// Join the views, the keys and the server's news.

import { Answers } from "./answers.js";
import { act, get, send, showRefusal, states } from "./api.js";
import { Cards, enlarge } from "./cards.js";
import { listClasses } from "./classes.js";
import { $, $$, fill } from "./dom.js";
import "./export.js";
import "./forms.js";
import { Keyboard } from "./keyboard.js";
import { lookAway } from "./sight.js";

const TABS = ["label", "answers", "audit", "data"];
const cards = new Cards("label"), auditCards = new Cards("audit"), answers = new Answers();
let state = await get("state");
let view = null; // what the keys label: cards, the list of answers, or nothing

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
  keyboard.reset();
  lookAway();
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
  keyboard.reset();
  cards.show(row);
}

const commands = {
  confirm: () => act(() => view?.confirm()),
  clear: () => act(() => view?.label("")),
  skip: () => act(() => view?.skip?.()),
  undo: () => act(() => (view ? view.undo() : send("undo", {}, "undone").catch(showRefusal))),
  enlarge,
  "end-audit": () => act(() => send("end-audit", {}, "gave up the audit").catch(showRefusal)),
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
const keyboard = new Keyboard({
  view: () => view,
  mayCreate: true,
  commands,
  keys: {
    Delete: commands.clear,
    "=": commands.classes,
    "?": commands.help,
    "[": () => turnTab(-1),
    "]": () => turnTab(1),
    "/": () => {
      goTo("answers");
      $("#query input").focus();
    },
  },
  controlKeys: {
    s: commands.write,
    z: commands.undo,
    get a() {
      return view === answers && commands["select-all"];
    },
  },
});

// A menu that was used with the pointer gives the keys back to the list.
$("#query").addEventListener("change", ({ target }) => target.matches("select:hover") && target.blur());

document.addEventListener("click", async (event) => {
  const control = event.target.closest("button, a"), map = event.target.closest("#side .map");
  const { show, list } = control?.dataset ?? {};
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
  if (keyboard.picker.update(state.buttons)) answers.setClasses(state);
  if (fill($("#side"), state.side)) cards.drawRing();
  fill($("#audit-state"), state.audit);
  listClasses(state);
  document.body.classList.toggle("learning", state.isLearning);
  // For tests and benchmarks: how many labels the answers allow for, and the accuracy too.
  document.body.dataset.learned = state.nLearned;
  document.body.dataset.labels = state.isLearning ? "" : state.counts.reduce((a, b) => a + b, 0);
  $("[data-do=undo]").disabled = !state.canUndo;
  showTab();
  // Cards change with the model, and with a label that another tab may have given.
  const newsOf = ({ version, updates, counts }) => (view === answers ? version : `${updates} ${counts}`);
  if (before && newsOf(state) !== newsOf(before)) view?.refresh();
  before = state;
}
