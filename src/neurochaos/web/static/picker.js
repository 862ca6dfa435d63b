// The buttons of the classes, and the box in which a name is typed. Enter takes the text as it is:
// a class that only resembles it has to be chosen.
//
// A tag that is typed is always given, and Shift takes it away. As nothing is saved until another
// Enter, Tab gives the first that is listed at once.

import { $, $$, element, fill } from "./dom.js";
import { isSameName, matchRank } from "./names.js";

const hasTags = "tags" in document.body.dataset;

export class Picker {
  #box = $("#name");
  #choices = []; // buttons, of which the first is what Enter takes at once, or null for nothing
  #chosen = 0;
  #key = null; // the character in the box, if it was pressed as a class's key

  // `choose` gets a `name` and whether it `isKnown`, whether a tag `isOn` unless it is to be
  // toggled, and what was `typed` if that was taken as it is.
  constructor({ choose, mayCreate }) {
    this.mayCreate = mayCreate;
    const pick = (button, isOn, typed) => {
      const name = button.dataset.class;
      this.close();
      const isKnown = button.id !== "new-class";
      choose({ name, isKnown, isOn: isKnown ? isOn : true, typed });
    };
    $("#buttons").addEventListener("click", (event) => {
      const button = event.target.closest("button");
      if (button) pick(button);
    });
    $("#buttons").addEventListener("pointerover", ({ target }) => this.explain(target.closest("button")?.dataset.class));
    this.#box.addEventListener("input", () => {
      this.#key = null;
      this.#filter();
    });
    this.#box.addEventListener("keydown", (event) => {
      if (event.isComposing || event.keyCode === 229) return; // Safari ends a composition so
      const { length } = this.#choices, chosen = this.#choices[this.#chosen], { shiftKey } = event;
      const key = hasTags && event.key === ";" ? "Enter" : event.key;
      const step = length && { ArrowDown: 1, ArrowUp: -1, Tab: shiftKey ? -1 : 1 }[key];
      const isOn = this.#key ? undefined : !shiftKey || event.key === ";";
      if (hasTags && key === "Tab" && this.#completion) pick(this.#completion, isOn);
      else if (step) this.#highlight((this.#chosen + step + length) % length);
      else if (key === "Enter" && chosen) pick(chosen, isOn, this.#chosen ? "" : this.text.trim());
      else if (key === "Escape" || (key === "Enter" && !this.#mayChoose)) this.close();
      else return;
      event.preventDefault();
    });
  }

  get text() {
    return this.#box.value;
  }

  // Among many classes, only one description has room: that of the last one that was pointed out.
  explain(name) {
    const button = this.#buttons.find(({ dataset }) => dataset.class === name);
    if (name !== undefined) $("#meaning")?.replaceChildren(...(button?.title ? [element("b", {}, name), ` ${button.title}`] : []));
  }

  update(html) {
    const chosen = this.#chosen && this.#choices[this.#chosen].dataset.class;
    if (!fill($("#buttons"), html)) return false;
    this.#filter();
    this.#highlight(Math.max(0, this.#choices.findIndex((button) => button?.dataset.class === chosen)));
    return true;
  }

  // Among many tags, the digits belong to those that the item's card offers.
  buttonOfKey(key) {
    const buttons = $("#card [data-has-keys]") ? $$("#card [data-key], #buttons [data-none]") : this.#buttons;
    return buttons.find((button) => button.dataset.key === key);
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

  // The class that Tab leads to.
  get #completion() {
    const chosen = this.#choices[this.#chosen];
    return hasTags && chosen && chosen.id !== "new-class" ? chosen : this.#choices[this.#chosen + 1];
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
    fresh.textContent = `+ New ${hasTags ? "tag" : "class"} “${typed}”`;
    $("#buttons").classList.toggle("filtered", Boolean(typed));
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
      button.classList.toggle("next", button === this.#completion);
    }
    list.scrollTop = chosen ? chosen.offsetTop + chosen.offsetHeight - list.clientHeight : 0;
  }
}
