// The item to label. The next few are fetched ahead, so that a key never waits for the server.

import { get, isSettled, send } from "./api.js";
import { $, $$, parsed, replay } from "./dom.js";
import { hasNewGuess, noteNewGuess } from "./guesses.js";

const AHEAD = 3;

export class Cards {
  #current = null;
  #upcoming = [];
  #handled = new Set(); // rows that this tab is done with, though the server may not know yet
  #wanted = null; // a row to show instead of the next
  #isFetching = false;
  #isStale = false;
  #turn = 0;
  #undos = 0;

  // `onDraw` hears of each card as it is put on the screen, and of null for none.
  constructor(mode, onDraw) {
    this.mode = mode;
    this.onDraw = onDraw;
    this.isActive = false;
  }

  enter() {
    this.isActive = true;
    this.#draw();
    this.refresh();
  }

  leave() {
    this.isActive = false;
    this.#current = null;
    this.#upcoming = [];
    this.#turn++;
    $("#card").replaceChildren();
    this.drawRing();
  }

  show(row) {
    this.#wanted = row;
    this.#current = null;
    this.#upcoming = [];
    this.#turn++;
    this.refresh();
  }

  label(name) {
    if (!this.#current || this.#undos) return;
    const { row, place } = this.#current;
    const done = send("label", { labels: [[row, name]] }, name ? `${place} is ${name}` : `${place} has no label`);
    this.#advance();
    return done;
  }

  confirm() {
    if (this.#current?.guess && !hasNewGuess(this.#current)) return this.label(this.#current.guess);
  }

  skip() {
    if (!this.#current || this.#undos) return;
    const done = send("skip", { row: this.#current.row }, `skipped ${this.#current.place}`);
    this.#advance();
    return done;
  }

  // Until the undone row is back, a key must not label the one that is still on the screen.
  async undoing(result) {
    this.#undos++;
    const rows = await result.finally(() => this.#undos--);
    if (rows.length === 1) this.show(rows[0]);
  }

  space() {
    replay($("#card audio"));
  }

  async refresh() {
    this.#isStale = true;
    if (this.#isFetching) return;
    this.#isFetching = true;
    while (this.#isStale && this.isActive) {
      this.#isStale = false;
      if (isSettled()) this.#handled.clear();
      const turn = this.#turn;
      const current = this.#wanted ?? this.#current?.row ?? "";
      const html = await get("cards", { mode: this.mode, current, handled: [...this.#handled] });
      if (turn === this.#turn && this.isActive) this.#receive(readCards(html));
    }
    this.#isFetching = false;
  }

  drawRing() {
    $("#side .ring")?.remove();
    if (!this.#current?.map) return;
    const [across, down] = this.#current.map.split(" ");
    const ring = Object.assign(document.createElement("i"), { className: "ring" });
    Object.assign(ring.style, { left: `${100 * across}%`, top: `${100 * down}%` });
    $("#side .map")?.append(ring);
  }

  #receive(cards) {
    const shown = this.#current;
    const fresh = cards.filter((card) => card.row === this.#wanted || !this.#handled.has(card.row));
    this.#upcoming = fresh.filter((card) => card.row !== shown?.row);
    this.#wanted = null;
    const again = fresh.find((card) => card.row === shown?.row);
    if (again) {
      // The item itself stays, so that a sound plays on and a text stays scrolled.
      if (again.guess !== shown.guess) noteNewGuess(shown);
      if (!again.guessBar.isEqualNode(shown.guessBar)) {
        shown.guessBar.replaceWith(again.guessBar);
        shown.guessBar = again.guessBar;
      }
      if (!again.reasons.isEqualNode($("#reasons").firstChild)) $("#reasons").replaceChildren(again.reasons);
      Object.assign(shown, { guess: again.guess, map: again.map });
      this.drawRing();
    } else if (!shown) {
      this.#current = this.#upcoming.shift() ?? null;
      this.#draw(this.#handled.size === 0);
    }
  }

  #advance() {
    this.#handled.add(this.#current.row);
    this.#current = this.#upcoming.shift() ?? null;
    this.#draw();
    if (this.#upcoming.length < AHEAD) this.refresh();
  }

  #draw(isFinished = false) {
    const card = this.#current;
    const empty = $("#no-card").content.firstElementChild.cloneNode(isFinished);
    $("#card").replaceChildren(...(card ? [card.item, card.guessBar] : [empty]));
    $("#card").dataset.row = card?.row ?? "";
    $("#reasons").replaceChildren(card?.reasons ?? "");
    this.drawRing();
    this.space();
    this.onDraw?.(card);
  }
}

// The elements are made in this document, so that their pictures and sounds start to load.
function readCards(html) {
  return $$("article", parsed(html)).map((article) => ({
    ...article.dataset,
    row: Number(article.dataset.row),
    item: $(".item", article),
    guessBar: $(".guess", article),
    reasons: $(".reasons", article),
  }));
}
