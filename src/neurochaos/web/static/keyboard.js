// What a key means, in the page for classes and in a search.
//
// A class's key acts at once, so that labelling is quick. It may turn out to be the start of a name,
// as in `2fa`, or be followed by Enter. Neither may reach the next item, so the key stays open for a
// moment, and its label is taken back if the name goes on.

import { act } from "./api.js";
import { $ } from "./dom.js";
import { Picker } from "./picker.js";
import { lookAway, pressedAt, READING_MS } from "./sight.js";

const PAUSE_MS = 1000; // the longest between two keys of one name

const isCharacter = (key) => [...key].length === 1;
const isDigit = (key) => /^\d$/.test(key);

export class Keyboard {
  #open = null; // the last class's key: its `text`, when it was pressed, and how to `takeBack` its label
  #before = null; // such a key, if the text in the box began soon after it

  // `view()` is what the keys label, if anything: it has `label`, `keys` and `repeatingKeys`.
  // `keys` and `controlKeys` are the page's own, and `commands` are for buttons with `data-do`.
  constructor({ view, commands, keys, controlKeys, mayCreate }) {
    Object.assign(this, { view, keys, controlKeys });
    this.picker = new Picker({
      mayCreate,
      onInput: () => this.#before && !this.picker.hasMatches && this.#join(this.#before, this.picker.text),
      choose: (name, isKnown) => this.#choose(name, isKnown),
    });
    document.addEventListener("keydown", (event) => {
      const job = this.#jobOf(event);
      if (!job) return;
      event.preventDefault();
      job(event);
    });
    addEventListener("pointerdown", () => (this.#open = this.#before = null));
    document.addEventListener("click", (event) => {
      const control = event.target.closest("button, a");
      if (!control || control.closest("dialog")) return;
      if (event.detail) control.blur(); // or Enter and Space would press it again
      const { do: command, give } = control.dataset;
      if (command && command !== "enlarge") this.reset();
      if (command) commands[command]();
      if (give) this.#give(give, true);
    });
    document.addEventListener("click", ({ target }) => target.closest("dialog") && lookAway());
    // A sound's controls would keep the keys to themselves.
    document.addEventListener("focusin", ({ target }) => target.matches("audio") && target.blur());
  }

  // Drop a name that was begun for an item which is no longer on the screen.
  reset() {
    this.#open = this.#before = null;
    this.picker.close();
  }

  #jobOf(event) {
    const { key } = event;
    if ($("dialog[open]")) return void lookAway();
    if (event.defaultPrevented) return null;
    const target = event.target.closest("dialog") ? document.body : event.target; // it has just closed
    const isInField = target.matches("input:not([type=checkbox]), select, textarea");
    if (isInField && target.id !== "name") lookAway();
    if ((event.ctrlKey || event.metaKey) && !event.altKey) {
      this.#open = null;
      return event.repeat || (isInField && key !== "s") ? null : this.controlKeys[key];
    }
    if (isInField) return key === "Escape" && (() => target.blur());
    if (["Shift", "CapsLock", "AltGraph"].includes(key)) return null;
    if (event.altKey && (isDigit(key) || !isCharacter(key)) && key !== "Dead") return null; // the browser's
    if (target.matches("button, a") && ["Enter", " "].includes(key)) return null;

    const view = this.view();
    // A key that is held down may scroll or move, but would label rows that nobody saw.
    if (event.repeat) return view?.repeatingKeys[key];
    const open = this.#open && pressedAt - this.#open.at < PAUSE_MS ? this.#open : null;
    this.#open = this.#before = null;
    if (!view) return this.keys[key];

    if (open && key === "Enter") return () => {}; // it ends the name that the digit was
    if (open && key === "Backspace" && this.picker.mayCreate) return () => open.takeBack?.();
    if (open && isCharacter(key) && this.picker.mayCreate && pressedAt - open.at < READING_MS) {
      return () => this.#join(open, key);
    }
    const button = this.picker.buttonOfKey(key);
    if (button) return () => this.#press(button);
    const command = view.repeatingKeys[key] ?? view.keys[key] ?? this.keys[key];
    if (open && key === " ") this.#open = { ...open, text: `${open.text} `, at: pressedAt };
    // A sign such as `/` is no command where it may belong to a name.
    const mayBeName = isCharacter(key) && key !== " " && ((open && this.picker.mayCreate) || this.picker.startsName(key));
    if (command && !mayBeName) return command;

    if (key === "Backspace") return () => this.picker.open();
    if (isCharacter(key) || ["Dead", "Process"].includes(key)) {
      if (this.picker.mayCreate && !isDigit(key)) this.#before = open;
      this.picker.open(); // the key then types into the box
    }
    return null;
  }

  #press({ dataset }) {
    if ("waits" in dataset) return this.picker.open(dataset.key, true);
    this.#open = { text: dataset.key, at: pressedAt, takeBack: this.#give(dataset.class, true) };
  }

  // The text is the rest of a name, which began with an open key.
  #join(open, text) {
    this.#before = null;
    open.takeBack?.();
    this.picker.open(open.text + text);
  }

  #choose(name, isKnown) {
    const before = this.#before;
    this.#before = null;
    if (!before || isKnown) return this.#give(name, isKnown);
    before.takeBack?.();
    this.#give(before.text + name, false);
  }

  #give(name, isKnown) {
    return act(() => this.view()?.label(name, isKnown));
  }
}
