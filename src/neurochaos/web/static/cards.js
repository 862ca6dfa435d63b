// The item to label. The next few are fetched ahead, so that a key never waits for the server.

import { act, get, isSettled, send, showIgnored, showRefusal } from "./api.js";
import { $, $$, parsed, replay } from "./dom.js";
import { hasBeenSeen, hasLookedBack, lookAway, lookBack, watch } from "./sight.js";

const AHEAD = 3;
const LINE = 24; // pixels

const scroll = (lines) => () => $("#card .stage")?.scrollBy(0, LINE * lines);
export const enlarge = () => $("main").classList.toggle("enlarged");
document.addEventListener("click", ({ target }) => target.matches("#card img.picture") && enlarge());

export class Cards {
  #current = null;
  #upcoming = [];
  #handled = new Set(); // rows that this tab is done with, though the server may not know yet
  #wanted = null; // a row to show instead of the next
  #isFetching = false;
  #isStale = false;
  #turn = 0;
  #undos = 0;

  keys = {
    Enter: () => act(() => this.confirm()),
    ArrowRight: () => act(() => this.skip()),
    ArrowLeft: () => act(() => this.undo()),
    " ": () => ($("#card audio") ? replay($("#card audio")) : enlarge()),
  };
  repeatingKeys = { ArrowDown: scroll(3), ArrowUp: scroll(-3), PageDown: scroll(10), PageUp: scroll(-10) };

  // `onDraw` hears of each card as it is put on the screen, or gets another guess.
  constructor(mode, onDraw) {
    this.mode = mode;
    this.onDraw = onDraw;
    this.isActive = false;
  }

  get current() {
    return this.#current;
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

  // Returns a function that takes the label back and shows the item again, if it was given.
  label(name, isKnown = true) {
    const card = this.#current;
    if (!this.isSeen(card?.item)) return undefined;
    return this.save(name, { isKnown }, name ? `${card.place} is ${name}` : `${card.place} has no label`);
  }

  save(label, values, description) {
    const card = this.#current, labels = [[card.row, label]];
    this.#send("label", { labels, ...values }, description);
    this.#advance();
    return () => {
      this.#send("take-back", { labels }, `took back the label of ${card.place}`);
      this.#turn++;
      this.#upcoming = [this.#current, ...this.#upcoming].filter(Boolean);
      this.#current = card;
      this.#draw();
      lookBack(card.item);
    };
  }

  confirm() {
    if (this.#current?.guess && this.isSeen(this.#current.guessBar)) this.label(this.#current.guess);
  }

  skip() {
    if (!this.#current || this.#undos) return;
    this.#send("skip", { row: this.#current.row }, `skipped ${this.#current.place}`);
    this.#advance();
  }

  // Until the undone row is back, a key must not label the one that is still on the screen.
  async undo() {
    this.#undos++;
    const undone = await send("undo", {}, "undone").catch(showRefusal);
    this.#undos--;
    if (undone?.rows.length === 1) this.show(undone.rows[0]);
  }

  async refresh() {
    this.#isStale = true;
    if (this.#isFetching) return;
    this.#isFetching = true;
    while (this.#isStale && this.isActive) {
      this.#isStale = false;
      const wasSettled = isSettled();
      if (wasSettled) this.#handled.clear();
      const turn = this.#turn;
      const current = this.#wanted ?? this.#current?.row ?? "";
      const html = await get("cards", { mode: this.mode, current, handled: [...this.#handled] });
      if (turn === this.#turn && this.isActive) this.#receive(readCards(html), wasSettled && isSettled());
      else this.#isStale = true;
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

  isSeen(element) {
    const card = this.#current;
    if (card && !this.#undos && hasBeenSeen(element) && hasLookedBack()) return true;
    if (card) showIgnored(`too soon to have seen ${card.place}`);
    element?.scrollIntoView({ block: "nearest" }); // a narrow page scrolls
    return false;
  }

  async #send(action, values, description) {
    const isRefused = await send(action, values, description).then(() => false, (error) => (showRefusal(error), true));
    // Only once an answer is saved can the server tell that nothing else is left.
    if (isRefused || !this.#current) this.refresh();
  }

  // `isCurrent` says that the cards allow for all of this tab's changes.
  #receive(cards, isCurrent) {
    const shown = this.#current;
    const fresh = cards.filter((card) => [this.#wanted, shown?.row].includes(card.row) || !this.#handled.has(card.row));
    this.#upcoming = fresh.filter((card) => card.row !== shown?.row);
    this.#wanted = null;
    const again = fresh.find((card) => card.row === shown?.row);
    if (!shown) {
      this.#current = this.#upcoming.shift() ?? null;
      this.#draw(this.#handled.size === 0);
    } else if (again && isCurrent && again.label && !shown.label && !$("#name").value) {
      this.#advance(); // another tab has labelled it, and no name is being typed for it here
    } else if (again && (isCurrent || !again.label)) {
      this.#revise(shown, again);
    }
  }

  // The item itself stays, so that a sound plays on and a text stays scrolled.
  #revise(shown, again) {
    this.reviseGuess(shown, again);
    if (!again.reasons.isEqualNode($("#reasons").firstChild)) $("#reasons").replaceChildren(again.reasons);
    shown.map = again.map;
    this.drawRing();
  }

  reviseGuess(shown, again) {
    if (again.guessBar.innerHTML !== shown.guessBar.innerHTML) shown.guessBar.replaceChildren(...again.guessBar.childNodes);
    if (again.guess === shown.guess) return;
    shown.guess = again.guess;
    watch(shown.guessBar);
    this.drawn();
  }

  drawn() {
    this.onDraw?.(this.#current);
  }

  #advance() {
    lookAway();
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
    if (!card) return;
    replay($("audio", card.item));
    watch(card.item);
    watch(card.guessBar);
    this.drawn();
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
