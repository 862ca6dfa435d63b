// What a key means, in the page for classes or tags and in a search.
//
// A class's key acts at once, so that labelling is quick. It may turn out to be the start of a name,
// as in `2fa`, or be followed by Enter. If the name goes on before anybody could have read the next
// item, the label is taken back. Later than that no timing can tell, so the page asks.

import { act, showIgnored } from "./api.js";
import { $ } from "./dom.js";
import { Picker } from "./picker.js";
import { lookAway, lookBack, pressedAt, READING_MS } from "./sight.js";

// The longest pause between two keys of one name: twice the typist's usual one, within these bounds.
const LEAST_PAUSE_MS = 1000, MOST_PAUSE_MS = 5000;
const GAPS_KEPT = 20;
const LONGEST_NUMBER = 4; // digits

const isCharacter = (key) => [...key].length === 1;
const isDigit = (key) => /^\d$/.test(key);
const textOf = (keys) => keys.map(({ text }) => text).join("");

export class Keyboard {
  // The classes' keys that were just pressed, with no long pause between them. Each has its `text`,
  // when it was pressed, and how to `takeBack` its label.
  #run = [];
  #before = null; // such a `run` before the text in the box, the `pause` after it, and the `slowest` key since
  #question = null; // when it was asked, and what each of its two answers does
  #lastAt = 0;
  #gaps = []; // between the latest letters that were typed in the box

  // `view()` is what the keys label, if anything: it has `label`, `keys` and `repeatingKeys`, and
  // `isToggling` if a label waits for Enter. `keys` and `controlKeys` are the page's own, and
  // `commands` are for buttons with `data-do`.
  constructor({ view, commands, keys, controlKeys, mayCreate }) {
    Object.assign(this, { view, keys, controlKeys });
    this.picker = new Picker({ mayCreate, choose: (choice) => this.#choose(choice) });
    document.addEventListener("keydown", ({ key, target }) => {
      const gap = pressedAt - this.#lastAt;
      if (this.#before) this.#before.slowest = Math.max(this.#before.slowest, gap);
      if (target.id === "name" && isCharacter(key)) this.#gaps = [...this.#gaps, gap].slice(-GAPS_KEPT);
      this.#lastAt = pressedAt;
    }, true);
    document.addEventListener("keydown", (event) => {
      const job = this.#jobOf(event);
      if (!job) return;
      event.preventDefault();
      job(event);
    });
    addEventListener("pointerdown", ({ target }) => {
      if (this.#question && !target.closest("#which")) this.reset();
      [this.#run, this.#before] = [[], null];
    });
    document.addEventListener("click", (event) => {
      const control = event.target.closest("button, a");
      if (!control || control.closest("dialog")) return;
      if (event.detail) control.blur(); // or Enter and Space would press it again
      const { do: command, give, answer } = control.dataset;
      if (command && command !== "enlarge") this.reset();
      if (command) commands[command]();
      if (give) this.#give(give, true);
      if (answer) this.#answer(answer);
    });
    document.addEventListener("click", ({ target }) => target.closest("dialog") && lookAway());
    // A sound's controls would keep the keys to themselves.
    document.addEventListener("focusin", ({ target }) => target.matches("audio") && target.blur());
  }

  // Drop a name that was begun for an item which is no longer on the screen.
  reset() {
    [this.#run, this.#before, this.#question] = [[], null, null];
    $("#which")?.toggleAttribute("hidden", true);
    this.picker.close();
  }

  get #longestPause() {
    const median = this.#gaps.toSorted((a, b) => a - b)[this.#gaps.length >> 1] ?? 0;
    return Math.min(Math.max(2 * median, LEAST_PAUSE_MS), MOST_PAUSE_MS);
  }

  #jobOf(event) {
    const { key } = event;
    if ($("dialog[open]")) return void lookAway();
    if (event.defaultPrevented) return null;
    const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
    if (this.#question) return isCommand ? null : () => this.#answerBy(event);
    const target = event.target.closest("dialog") ? document.body : event.target; // it has just closed
    const isInField = target.matches("input:not([type=checkbox]), select, textarea");
    if (isInField && target.id !== "name") lookAway();
    if (isCommand) {
      this.#run = [];
      return event.repeat || (isInField && key !== "s") ? null : this.controlKeys[key];
    }
    if (isInField) return key === "Escape" && (() => target.blur());
    if (["Shift", "CapsLock", "AltGraph"].includes(key)) return null;
    if (event.altKey && (isDigit(key) || !isCharacter(key)) && key !== "Dead") return null; // the browser's
    if (target.matches("button, a") && ["Enter", " "].includes(key)) return null;

    const view = this.view(), { mayCreate } = this.picker;
    // A key that is held down may scroll or move, but would label rows that nobody saw.
    if (event.repeat) return view?.repeatingKeys[key];
    const run = this.#run, last = run.at(-1), pause = pressedAt - last?.at, isOpen = pause < this.#longestPause;
    [this.#run, this.#before] = [[], null];
    if (!view) return this.keys[key];

    if (isOpen && key === "Backspace" && mayCreate) return () => last.takeBack?.();
    if (isOpen && !view.isToggling) {
      if (key === "Enter") return () => this.#endRun(run);
      if (isCharacter(key) && mayCreate && pause < READING_MS) return () => this.#join(run, key);
    }
    const button = this.picker.buttonOfKey(key), before = mayCreate && last ? { run, pause, slowest: 0 } : null;
    if (button && "waits" in button.dataset) {
      this.#before = before;
      return () => this.picker.open(key, true);
    }
    if (button) return () => this.#press(button, isOpen && !view.isToggling ? run : []);
    const command = view.repeatingKeys[key] ?? view.keys[key] ?? this.keys[key];
    if (last && key === " ") this.#run = run.with(-1, { ...last, text: `${last.text} ` });
    // A sign such as `/` is no command where it may belong to a name.
    const mayBeName = isCharacter(key) && key !== " " && ((isOpen && mayCreate) || this.picker.startsName(key));
    if (command && !mayBeName) return command;

    if (key === "Backspace") return () => this.picker.open();
    if (isCharacter(key) || ["Dead", "Process"].includes(key)) {
      this.#before = before;
      this.picker.open(); // the key then types into the box
    }
    return null;
  }

  #press({ dataset }, run) {
    const takeBack = this.#give(dataset.class, true);
    this.#run = [...(run.length < LONGEST_NUMBER ? run : []), { text: dataset.key, at: pressedAt, takeBack }];
  }

  // The text is the rest of a name, which began with the last of these keys, or even before it.
  #join(run, text) {
    const first = run.at(-1);
    first.takeBack?.();
    this.picker.open(first.text + text);
    if (run.length > 1) this.#before = { run: run.slice(0, -1), pause: first.at - run.at(-2).at, slowest: 0 };
  }

  // Enter ends the name that one key was. Several keys may have been one name too, such as `12`.
  #endRun(run) {
    if (run.length > 1 && this.picker.mayCreate) this.#ask(run, "", () => {});
    else if (pressedAt - run.at(-1).at >= LEAST_PAUSE_MS) showIgnored(`Enter came soon after ${textOf(run)}, and only ended it`);
  }

  // A known class is taken at its word, unless the pause before it was like those within it.
  #choose({ name, isKnown, isOn, typed }) {
    const before = this.#before, give = () => this.#give(name, isKnown, isOn);
    this.#before = null;
    if (!before || !typed) return give();
    const wasOneGo = !this.view().isToggling && before.pause < Math.max(this.#longestPause, 2 * before.slowest);
    return !isKnown || wasOneGo ? this.#ask(before.run, typed, give) : give();
  }

  #ask(run, rest, apart) {
    const keys = textOf(run), name = (keys + rest).trim();
    const together = () => {
      for (const { takeBack } of run.toReversed()) takeBack?.();
      this.#give(name, false, true);
    };
    this.#question = { at: pressedAt, apart, together };
    $("#name").value = rest || keys; // which keeps the item on the screen
    $("#which p").textContent = rest ? `Not saved yet. You pressed ${keys.trim()} just before: did that start the name?` : `You pressed ${keys} and Enter: was that one name?`;
    $("[data-answer=apart] bdi").textContent = rest ? `No: this is “${rest}”` : "No: keep those labels";
    $("[data-answer=together] bdi").textContent = `Yes: I typed “${name}”`;
    $("#which").hidden = false;
  }

  // An Enter that comes at once was pressed twice, and answers nothing.
  #answerBy({ key, repeat }) {
    if (repeat) return;
    if (key === "Enter" && pressedAt - this.#question.at >= READING_MS) this.#answer("apart");
    if (key === "Backspace") this.#answer("together");
    if (key === "Escape") this.reset();
  }

  #answer(answer) {
    const job = this.#question[answer];
    this.reset();
    lookBack();
    job();
    if (!this.view()?.isToggling) lookAway();
  }

  #give(name, isKnown, isOn) {
    return act(() => this.view()?.label(name, isKnown, isOn));
  }
}
