// The list of answers. Its rows stay where they are until the query changes, so that none moves
// from under the cursor when the model learns.

import { get, send } from "./api.js";
import { $, $$, counted, parsed, replay } from "./dom.js";
import { hasNewGuess, noteNewGuess } from "./guesses.js";

const PAGE = 48;

export class Answers {
  #rows = [];
  #cursor = 0;
  #selected = new Set();
  #willReturn = false; // after a look at one row, the list is as it was left
  #isSearching = false; // a key must then not label the rows of the last search
  #searches = 0;
  #refreshes = 0;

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
      if (event.shiftKey) this.#mark();
      else this.space();
      this.#play();
      document.activeElement.blur();
    });
  }

  enter() {
    if (this.#willReturn) this.refresh(true);
    else this.#search();
    this.#willReturn = false;
  }

  leave() {}

  setClasses({ classes, probabilityOf }) {
    const { class: chosen, order } = $("#query").elements;
    const before = [chosen.value, order.value];
    chosen.replaceChildren(chosen.options[0], ...classes.map((name) => new Option(name, name)));
    $("optgroup", order).replaceChildren(...classes.map((name) => new Option(name, probabilityOf + name)));
    [chosen.value, order.value] = before;
    for (const select of [chosen, order]) select.selectedIndex = Math.max(select.selectedIndex, 0);
  }

  label(name) {
    return this.#send(this.#targets().map((row) => [row, name]), name ? `as ${name}` : "with no label");
  }

  // Only answers that are on the screen can be confirmed, as nobody has looked at the others.
  confirm() {
    const targets = new Set(this.#targets());
    const lines = $$("#list [data-row]").filter((line) => line.dataset.guess && targets.has(Number(line.dataset.row)));
    if (lines.some(hasNewGuess)) return;
    return this.#send(lines.map((line) => [Number(line.dataset.row), line.dataset.guess]), "confirmed");
  }

  async undoing(result) {
    const rows = await result;
    if (this.#rows.includes(rows[0])) this.move(this.#rows.indexOf(rows[0]) - this.#cursor);
  }

  space() {
    const row = this.#rows[this.#cursor];
    if (row !== undefined && !this.#selected.delete(row)) this.#selected.add(row);
    this.#mark();
  }

  move(steps, isSelecting = false) {
    const [before, start] = [this.#cursor, this.#start];
    this.#cursor = Math.max(0, Math.min(this.#cursor + steps, this.#rows.length - 1));
    if (isSelecting) this.#select(Math.min(before, this.#cursor), Math.max(before, this.#cursor));
    if (this.#start === start) this.#mark(true);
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
    this.#selected.clear();
    if (which === "page") this.#select(this.#start, this.#start + PAGE - 1);
    if (which === "all") this.#select(0, this.#rows.length);
    this.#mark();
  }

  async refresh(shouldScroll = false) {
    const turn = ++this.#refreshes;
    const html = await get("rows", { rows: this.#rows.slice(this.#start, this.#start + PAGE) });
    if (turn !== this.#refreshes || this.#isSearching) return;
    this.#draw(parsed(html));
    this.#mark(shouldScroll);
  }

  get #start() {
    return this.#cursor - (this.#cursor % PAGE);
  }

  // Of rows that are there already, only the verdicts change, so that no picture flickers.
  #draw(fresh) {
    const [before, after] = [$("#list"), fresh].map((list) => $$("[data-row]", list));
    const rowsOf = (lines) => lines.map((line) => line.dataset.row).join();
    if (!after.length || rowsOf(before) !== rowsOf(after)) return $("#list").replaceChildren(...fresh.children);
    before.forEach((line, position) => {
      if (line.dataset.guess !== after[position].dataset.guess) noteNewGuess(line);
      line.dataset.guess = after[position].dataset.guess;
      $(".verdict", line).replaceWith($(".verdict", after[position]));
    });
  }

  async #search() {
    const turn = ++this.#searches;
    this.#isSearching = true;
    const rows = await get("matches", new FormData($("#query")));
    if (turn !== this.#searches) return;
    [this.#rows, this.#cursor, this.#isSearching] = [rows, 0, false];
    this.#selected.clear();
    await this.refresh(true);
  }

  #play() {
    $$("#list audio").forEach((audio) => audio.pause());
    replay($(`#list [data-row="${this.#rows[this.#cursor]}"] audio`));
  }

  #select(first, last) {
    for (const row of this.#rows.slice(first, last + 1)) this.#selected.add(row);
  }

  // The selected rows or, with none, the row on the screen that has the cursor.
  #targets() {
    if (this.#selected.size) return [...this.#selected];
    const row = this.#rows[this.#cursor];
    return $(`#list [data-row="${row}"]`) ? [row] : [];
  }

  #send(labels, how) {
    if (!labels.length || this.#isSearching) return;
    const done = send("label", { labels }, `${counted(labels.length)} ${how}`);
    if (this.#selected.size) this.select("none");
    else this.move(1);
    return done;
  }

  #mark(shouldScroll = false) {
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
