// The list of answers. Its rows stay where they are until the query changes, so that none moves
// from under the cursor when the model learns.

import { act, get, send, showIgnored, showRefusal } from "./api.js";
import { $, $$, counted, parsed, replay } from "./dom.js";
import { hasBeenSeen, hasLookedBack, lookAway, lookBack, watch } from "./sight.js";

const PAGE = 48;

export class Answers {
  #rows = [];
  #cursor = 0;
  #selected = new Set();
  #willReturn = false; // after a look at one row, the list is as it was left
  #isSearching = false; // a key must then not label the rows of the last search
  #searches = 0;
  #refreshes = 0;
  #seenEarlier = new Set(); // rows that were on the screen on other pages of this list

  keys = {
    Enter: () => act(() => this.confirm()),
    " ": () => this.#toggle(),
    ".": () => $("#list .cursor [data-show]")?.click(),
    Escape: () => this.escape(),
  };
  repeatingKeys = {
    ArrowDown: (event) => this.move(this.across, event.shiftKey),
    ArrowUp: (event) => this.move(-this.across, event.shiftKey),
    ArrowRight: (event) => this.move(1, event.shiftKey),
    ArrowLeft: (event) => this.move(-1, event.shiftKey),
    PageDown: () => this.turnPage(1),
    PageUp: () => this.turnPage(-1),
  };

  constructor() {
    $("#query").addEventListener("input", () => this.#search());
    $("#query").addEventListener("reset", () => (this.#willReturn = false));
    $("#query").addEventListener("submit", (event) => {
      event.preventDefault();
      document.activeElement.blur();
    });
    $("#list").addEventListener("mousedown", (event) => event.shiftKey && event.preventDefault());
    $("#list").addEventListener("click", (event) => {
      const line = event.target.closest("[data-row]");
      if (!line) return;
      if (event.target.closest("[data-show]")) {
        this.#cursor = this.#rows.indexOf(Number(line.dataset.row));
        this.#willReturn = true;
        return;
      }
      const position = this.#rows.indexOf(Number(line.dataset.row));
      if (event.shiftKey) this.#select(...[this.#cursor, position].sort((a, b) => a - b));
      this.#cursor = position;
      if (event.shiftKey) this.mark();
      else this.#toggle();
      this.#play();
      document.activeElement.blur();
    });
  }

  enter() {
    if (this.#willReturn) this.refresh(true);
    else this.#search();
    this.#willReturn = false;
  }

  leave() {
    this.forget();
    if (this.#isConfined && !this.#willReturn) this.confine();
  }

  get #isConfined() {
    return !$("#among").hidden;
  }

  escape() {
    this.select("none");
  }

  // For a list that holds changes until they are confirmed.
  forget() {}
  leftOut() {}

  // List the rows of a cluster or of an area of the map, all selected. With neither, list them all.
  confine({ cluster = "", area = "" } = {}, name = "") {
    const query = $("#query"), { elements } = query;
    query.reset();
    [elements.cluster.value, elements.area.value] = [cluster, area];
    $("[value=typical]", query).hidden = $("#among").hidden = !name;
    $("#among b").textContent = name;
    if (name) [elements.show.value, elements.order.value] = ["unlabelled", "typical"];
  }

  setClasses({ classes, noTag, probabilityOf }) {
    const { class: chosen, order } = $("#query").elements;
    const before = [chosen.value, order.value];
    chosen.replaceChildren(chosen.options[0], ...[...classes, noTag].filter(Boolean).map((name) => new Option(name, name)));
    $("optgroup", order).replaceChildren(...classes.map((name) => new Option(name, probabilityOf + name)));
    [chosen.value, order.value] = before;
    for (const select of [chosen, order]) select.selectedIndex = Math.max(select.selectedIndex, 0);
  }

  // Labels the targets that have been on the screen, and returns a function that takes that back.
  label(name, isKnown = true) {
    const seen = new Set([...this.#seenEarlier, ...this.#seenRows()]);
    const labels = this.#targets().filter((row) => seen.has(row)).map((row) => [row, name]);
    const how = name ? `as ${name}` : "with no label";
    const takeBack = this.save(labels, { isKnown }, how);
    if (takeBack && this.#selected.size) this.#offerRest(name, how);
    return takeBack;
  }

  // An answer may have changed since it was on another page, so only this page's are confirmed.
  confirm() {
    const lines = this.targetLines().filter((line) => line.dataset.guess);
    const seen = lines.filter((line) => hasBeenSeen(line) && hasBeenSeen($(".verdict", line)));
    if (lines.length) this.save(seen.map((line) => [Number(line.dataset.row), this.guessOf(line)]), { isKnown: true }, "confirmed");
  }

  guessOf(line) {
    return line.dataset.guess;
  }

  targetLines() {
    const targets = new Set(this.#isSearching ? [] : this.#targets());
    return $$("#list [data-row]").filter((line) => targets.has(Number(line.dataset.row)));
  }

  async undo() {
    const row = (await send("undo", {}, "undone").catch(showRefusal))?.rows[0];
    if (this.#rows.includes(row)) this.move(this.#rows.indexOf(row) - this.#cursor);
    lookAway();
  }

  #toggle() {
    const row = this.#rows[this.#cursor];
    if (this.#selected.delete(row)) this.leftOut(row);
    else if (row !== undefined) this.#selected.add(row);
    this.mark();
  }

  move(steps, isSelecting = false) {
    const [before, start] = [this.#cursor, this.#start];
    this.#cursor = Math.max(0, Math.min(this.#cursor + steps, this.#rows.length - 1));
    if (isSelecting) this.#select(Math.min(before, this.#cursor), Math.max(before, this.#cursor));
    if (this.#start === start) this.mark(true);
    else this.refresh(true);
    this.#play();
  }

  // How many rows stand side by side: several in a gallery.
  get across() {
    const lines = $$("#list [data-row]");
    return lines.filter((line) => line.offsetTop === lines[0].offsetTop).length;
  }

  turnPage(pages) {
    this.move(this.#start + pages * PAGE - this.#cursor);
  }

  select(which) {
    $("#unseen").replaceChildren();
    this.#selected.clear();
    if (which === "page") this.#select(this.#start, this.#start + PAGE - 1);
    if (which === "all") this.#select(0, this.#rows.length);
    this.mark();
  }

  async refresh(shouldScroll = false) {
    const turn = ++this.#refreshes;
    const html = await get("rows", { rows: this.#rows.slice(this.#start, this.#start + PAGE) });
    if (turn !== this.#refreshes || this.#isSearching) return;
    this.#draw(parsed(html));
    this.mark(shouldScroll);
  }

  get #start() {
    return this.#cursor - (this.#cursor % PAGE);
  }

  // Of rows that are there already, only the verdicts change, so that no picture flickers.
  #draw(fresh) {
    const [before, after] = [$("#list"), fresh].map((list) => $$("[data-row]", list));
    const rowsOf = (lines) => lines.map((line) => line.dataset.row).join();
    if (!after.length || rowsOf(before) !== rowsOf(after)) {
      for (const row of this.#seenRows()) this.#seenEarlier.add(row);
      $("#list").replaceChildren(...fresh.children);
      return $$("#list :is([data-row], .verdict)").forEach(watch);
    }
    before.forEach((line, position) => {
      const { guess, label } = after[position].dataset;
      if (line.dataset.guess !== guess) watch($(".verdict", line));
      Object.assign(line.dataset, { guess, label });
      $(".verdict", line).replaceChildren(...$(".verdict", after[position]).childNodes);
    });
  }

  async #search() {
    const turn = ++this.#searches;
    this.#isSearching = true;
    this.forget();
    $("#unseen").replaceChildren();
    const rows = await get("matches", new FormData($("#query")));
    if (turn !== this.#searches) return;
    [this.#rows, this.#cursor, this.#isSearching] = [rows, 0, false];
    this.#selected = new Set(this.#isConfined ? rows : []);
    await this.refresh(true);
    this.#seenEarlier.clear();
    lookAway();
  }

  #play() {
    $$("#list audio").forEach((audio) => audio.pause());
    replay($(`#list [data-row="${this.#rows[this.#cursor]}"] audio`));
  }

  #select(first, last) {
    for (const row of this.#rows.slice(first, last + 1)) this.#selected.add(row);
  }

  // The selected rows or, with none, the row on the screen that has the cursor. In a group, that
  // may be one that was left out.
  #targets() {
    if (this.#selected.size || this.#isConfined) return [...this.#selected];
    const row = this.#rows[this.#cursor];
    return $(`#list [data-row="${row}"]`) ? [row] : [];
  }

  #seenRows() {
    return $$("#list [data-row]").filter(hasBeenSeen).map((line) => Number(line.dataset.row));
  }

  // Selected rows that get no label stay selected, and the first of them comes into view.
  save(labels, values, how) {
    if (!labels.length || this.#isSearching || !hasLookedBack()) return void this.refuse();
    const [cursor, selected] = [this.#cursor, new Set(this.#selected)];
    send("label", { labels, ...values, isFromList: true }, `${counted(labels.length)} ${how}`).catch(showRefusal);
    for (const [row] of labels) this.#selected.delete(row);
    $("#unseen").replaceChildren();
    if (selected.size) this.#showTarget();
    else this.move(1);
    lookAway();
    return () => {
      send("take-back", { labels }, `took back ${counted(labels.length, "label")}`).catch(showRefusal);
      for (const [row] of labels) this.#seenEarlier.add(row);
      $("#unseen").replaceChildren();
      this.#selected = selected;
      this.move(cursor - this.#cursor);
      lookBack();
    };
  }

  refuse() {
    if (this.#rows.length) showIgnored(this.#targets().length ? "too soon to have seen that" : "nothing is selected");
    this.#showTarget();
  }

  #showTarget() {
    const position = this.#rows.findIndex((row) => this.#selected.has(row));
    if (position >= 0) this.move(position - this.#cursor);
    $("#list .cursor")?.scrollIntoView({ block: position >= 0 ? "start" : "nearest" });
    this.mark();
  }

  // No key labels rows that were not seen, but a person may still ask for that.
  #offerRest(name, how) {
    const rest = [...this.#selected];
    const button = Object.assign(document.createElement("button"), { textContent: `Save them unseen ${how}` });
    button.addEventListener("click", () => act(() => {
      const labels = rest.filter((row) => this.#selected.has(row)).map((row) => [row, name]);
      send("label", { labels, isFromList: true }, `${counted(labels.length)} ${how}`).catch(showRefusal);
      this.select("none");
    }));
    $("#unseen").replaceChildren(`Still selected: ${counted(rest.length)} that you had not seen. `, button);
  }

  mark(shouldScroll = false) {
    for (const line of $$("#list [data-row]")) {
      const row = Number(line.dataset.row);
      $("input", line).checked = this.#selected.has(row);
      line.classList.toggle("cursor", row === this.#rows[this.#cursor]);
    }
    if (shouldScroll) $("#list .cursor")?.scrollIntoView({ block: "nearest" });
    const total = this.#rows.length, end = Math.min(this.#start + PAGE, total);
    $("#shown").textContent = total ? `${this.#start + 1}–${end} of ${total.toLocaleString("en")}` : "";
    $("#selected").textContent = `${this.#selected.size.toLocaleString("en")} selected`;
    $("[data-do=previous-page]").disabled = this.#start === 0;
    $("[data-do=next-page]").disabled = end === total;
  }
}
