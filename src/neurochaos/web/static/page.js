// Join the views, the keys and the server's news.

import { Answers } from "./answers.js";
import { act, get, send, showRefusal, states } from "./api.js";
import { Cards, enlarge } from "./cards.js";
import { listClasses } from "./classes.js";
import { $, $$, fill } from "./dom.js";
import "./export.js";
import "./forms.js";
import { Keyboard } from "./keyboard.js";
import { watchMap } from "./map.js";
import { lookAway } from "./sight.js";
import { TagAnswers, TagCards } from "./tags.js";

const TABS = ["label", "answers", "groups", "audit", "data"];
const hasTags = "tags" in document.body.dataset;
const explain = (name) => keyboard.picker.explain(name);
const [cards, auditCards] = ["label", "audit"].map((mode) =>
  hasTags ? Object.assign(new TagCards(mode), { onTurn: explain }) : new Cards(mode, (card) => explain(card.guess)));
const answers = hasTags ? new TagAnswers() : new Answers();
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
  if (tab === "groups") showClusters();
  if (wanted === view) return;
  keyboard.reset();
  lookAway();
  view?.leave();
  view = wanted;
  view?.enter();
}

let clustersShown = null;

async function showClusters() {
  const wanted = state.version;
  if (clustersShown === wanted) return;
  clustersShown = wanted;
  const html = await get("clusters");
  if (clustersShown === wanted) fill($("#clusters"), html);
}

// Go to the answers: those `among` some rows that have this `name`, or those that a filter shows.
function list(among, name, show) {
  answers.confine(among, name);
  if (show) $("#query").elements.show.value = show;
  if (view === answers) answers.enter();
  goTo("answers");
  keyboard.reset();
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
  "list-all": () => list(),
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
      if ($("#among").hidden) goTo("answers");
      else list();
      $("#query [name=text]").focus();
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

document.addEventListener("click", ({ target }) => {
  const { show, list: filter, cluster, name } = target.closest("button, a")?.dataset ?? {};
  if (show) showRow(Number(show));
  if (filter) list({}, "", filter);
  if (cluster) list({ cluster }, `Group: ${name}`);
});
document.addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
  const isForGroups = currentTab() === "groups" && !$("dialog[open]") && !(ctrlKey || metaKey || altKey);
  if (isForGroups) $$("#clusters [data-digit]").find(({ dataset }) => dataset.digit === key)?.click();
});
watchMap({ showRow, listArea: (area) => list({ area }, "A part of the map") });
addEventListener("hashchange", showTab);

let before = null;
for await (state of states(state)) {
  if (keyboard.picker.update(state.buttons)) {
    answers.setClasses(state);
    view?.drawTags?.();
  }
  if (fill($("#side"), state.side)) cards.drawRing();
  fill($("#audit-state"), state.audit);
  listClasses(state);
  document.body.classList.toggle("learning", state.isLearning);
  // For tests and benchmarks: how many labels the answers allow for, and the accuracy too.
  document.body.dataset.learned = state.nLearned;
  document.body.dataset.labels = state.isLearning ? "" : state.nGiven;
  $("[data-do=undo]").disabled = !state.canUndo && !hasTags; // which have changes that are not saved
  showTab();
  // Cards change with the model, and with a label that another tab may have given.
  const newsOf = ({ version, updates, counts, nGiven, classes }) => (view === answers ? version : `${updates} ${counts} ${nGiven} ${classes}`);
  if (before && newsOf(state) !== newsOf(before)) view?.refresh();
  before = state;
}
