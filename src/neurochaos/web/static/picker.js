// The buttons of the classes, and the box in which a name is typed. Enter takes the text as it is:
// a class that only resembles it has to be chosen.

import { $, $$, fill } from "./dom.js";
import { isSameName, matchRank } from "./names.js";

export class Picker {
  #box = $("#name");
  #choices = []; // buttons, of which the first is what Enter takes at once, or null for nothing
  #chosen = 0;
  #key = null; // the digit in the box, if it was pressed as a class's key

  // `choose` gets a name, and whether that is a known class. `onInput` hears of each change of text.
  constructor({ choose, onInput, mayCreate }) {
    this.mayCreate = mayCreate;
    const pick = (button) => {
      const name = button.dataset.class;
      this.close();
      choose(name, button.id !== "new-class");
    };
    $("#buttons").addEventListener("click", (event) => {
      const button = event.target.closest("button");
      if (button) pick(button);
    });
    this.#box.addEventListener("input", () => {
      this.#key = null;
      this.#filter();
      onInput();
    });
    this.#box.addEventListener("keydown", (event) => {
      if (event.isComposing || event.keyCode === 229) return; // Safari ends a composition so
      const { length } = this.#choices, chosen = this.#choices[this.#chosen];
      const step = length && { ArrowDown: 1, ArrowUp: -1, Tab: event.shiftKey ? -1 : 1 }[event.key];
      if (step) this.#highlight((this.#chosen + step + length) % length);
      else if (event.key === "Enter" && chosen) pick(chosen);
      else if (event.key === "Escape" || (event.key === "Enter" && !this.#mayChoose)) this.close();
      else return;
      event.preventDefault();
    });
  }

  get text() {
    return this.#box.value;
  }

  get hasMatches() {
    return this.#choices.some((button) => button?.dataset.key !== undefined);
  }

  update(html) {
    const chosen = this.#chosen && this.#choices[this.#chosen].dataset.class;
    if (!fill($("#buttons"), html)) return false;
    this.#filter();
    this.#highlight(Math.max(0, this.#choices.findIndex((button) => button?.dataset.class === chosen)));
    return true;
  }

  buttonOfKey(key) {
    return this.#buttons.find((button) => button.dataset.key === key);
  }

  startsName(text) {
    return this.#buttons.some((button) => button.dataset.class.startsWith(text));
  }

  // With `isKey`, the text is a digit that gives its class if Enter follows.
  open(text = "", isKey = false) {
    this.#box.focus({ preventScroll: true });
    this.#box.value = text;
    this.#key = isKey ? text : null;
    this.#filter();
  }

  close() {
    this.#box.value = "";
    this.#box.blur();
    this.#key = null;
    this.#filter();
  }

  get #buttons() {
    return $$("#buttons [data-key]");
  }

  get #mayChoose() {
    return this.#choices.some(Boolean);
  }

  #filter() {
    const typed = this.text.trim(), fresh = $("#new-class"), buttons = this.#buttons;
    if (!fresh) return; // the buttons have not come yet
    const meant = (this.#key && this.buttonOfKey(this.#key))
      ?? buttons.find(({ dataset }) => dataset.class === typed)
      ?? buttons.find(({ dataset }) => isSameName(typed, dataset.class, "anyCase" in dataset))
      ?? (this.mayCreate ? fresh : null);
    const ranks = new Map(buttons.map((button) => [button, matchRank(typed, button.dataset.class)]));
    const alike = buttons.filter((button) => button !== meant && ranks.get(button) >= 0);
    this.#choices = typed ? [meant, ...alike.sort((a, b) => ranks.get(a) - ranks.get(b))] : [];

    // The buttons keep their height while they are filtered, so that nothing jumps.
    $("#buttons").style.height = typed ? `${$("#buttons").offsetHeight}px` : "";
    fresh.dataset.class = typed;
    fresh.textContent = `+ New class “${typed}”`;
    for (const button of [...buttons, fresh]) {
      button.hidden = typed ? !this.#choices.includes(button) : button === fresh;
      button.style.order = Math.max(this.#choices.indexOf(button), 0);
    }
    this.#highlight(0);
  }

  #highlight(position) {
    this.#chosen = position;
    const chosen = this.#choices[position], list = $("#buttons");
    for (const button of $$("button", list)) {
      button.classList.toggle("chosen", button === chosen);
      button.classList.toggle("next", button === this.#choices[position + 1]);
    }
    list.scrollTop = chosen ? chosen.offsetTop + chosen.offsetHeight - list.clientHeight : 0;
  }
}
