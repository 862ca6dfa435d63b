// The buttons of the classes, and the box that finds a class by its name or makes a new one.

import { $, $$, fill } from "./dom.js";

export class Picker {
  #choices = [];
  #chosen = 0;

  constructor(choose) {
    const box = $("#name");
    const pick = (button) => {
      const name = button.dataset.class;
      this.#close();
      choose(name);
    };
    $("#buttons").addEventListener("click", (event) => {
      const button = event.target.closest("button");
      if (button) pick(button);
    });
    box.addEventListener("input", () => this.#filter());
    box.addEventListener("keydown", (event) => {
      if (event.isComposing) return;
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) this.#highlight((this.#chosen + step + this.#choices.length) % this.#choices.length);
      else if (event.key === "Enter" && this.#choices.length) pick(this.#choices[this.#chosen]);
      else if (event.key === "Escape" || event.key === "Enter") this.#close();
      else return;
      event.preventDefault();
    });
  }

  update(html) {
    const hasChanged = fill($("#buttons"), html);
    if (hasChanged) this.#filter();
    return hasChanged;
  }

  classOfKey(key) {
    return $$("#buttons [data-key]").find((button) => button.dataset.key === key)?.dataset.class;
  }

  #close() {
    $("#name").value = "";
    $("#name").blur();
    this.#filter();
  }

  // The exact name comes first, then names that start so, then those that hold it, then a new one.
  #filter() {
    const typed = $("#name").value.trim(), wanted = typed.toLowerCase();
    const fresh = $("#new-class"), buttons = $$("#buttons [data-key]");
    const rank = ({ dataset }) => {
      const name = dataset.class.toLowerCase();
      return [dataset.class === typed, name === wanted, name.startsWith(wanted), name.includes(wanted)].indexOf(true);
    };
    const matches = buttons.filter((button) => rank(button) >= 0).sort((a, b) => rank(a) - rank(b));
    // The box keeps its height while it filters, so that nothing below it jumps.
    $("#buttons").style.minHeight = typed ? `${$("#buttons").offsetHeight}px` : "";
    for (const button of buttons) {
      button.hidden = !matches.includes(button);
      button.style.order = typed ? matches.indexOf(button) : 0;
    }
    fresh.hidden = !typed || matches[0]?.dataset.class === typed;
    fresh.dataset.class = typed;
    fresh.textContent = `+ New class “${typed}”`;
    fresh.style.order = buttons.length;
    this.#choices = typed ? [...matches, ...(fresh.hidden ? [] : [fresh])] : [];
    this.#highlight(0);
  }

  #highlight(position) {
    this.#chosen = position;
    for (const button of $$("#buttons button")) button.classList.toggle("chosen", button === this.#choices[position]);
    this.#choices[position]?.scrollIntoView({ block: "nearest" });
  }
}
