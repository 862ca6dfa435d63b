// Giving tags. A key only turns a tag on or off on the screen, and Enter saves what is shown.

import { Answers } from "./answers.js";
import { showIgnored, showNotice } from "./api.js";
import { Cards } from "./cards.js";
import { $, $$, counted, element } from "./dom.js";
import { hasBeenSeen, hasLookedBack, watch } from "./sight.js";

const buttons = () => $$("#buttons [data-key]");
const buttonOf = (tag) => buttons().find(({ dataset }) => dataset.class === tag);
const meansNone = (name) => buttonOf(name)?.matches("[data-none]");
const shownTags = ({ label, guess }) => JSON.parse(label || guess || "[]");
const named = (tag) => (buttonOf(tag) ? $(".class", buttonOf(tag)).cloneNode(true) : element("span", { className: "class" }, tag));
const inWords = (tags) => (tags.length ? tags.join("; ") : "no tag");

// Turn a tag on or off in some sets of tags. Without `isOn`, it goes on unless all have it.
// Returns a function that takes that back.
function turn(sets, name, isOn) {
  const before = sets.map((tags) => [...tags]);
  isOn ??= !sets.every((tags) => tags.has(name));
  for (const tags of sets) {
    if (meansNone(name)) tags.clear();
    else if (isOn) tags.add(name);
    else tags.delete(name);
  }
  return () => sets.forEach((tags, at) => (tags.clear(), before[at].forEach((tag) => tags.add(tag))));
}

// A card has `tags` once a key has changed them. `typed` are the names that may make a tag.
export class TagCards extends Cards {
  isToggling = true;
  #typed = new Set();
  #saved = new Map(); // by row, so that an undone row comes back with what it was given

  label(name, isKnown = true, isOn = undefined) {
    if (!name) return super.label("");
    const card = this.current;
    if (!this.#isSeen()) return undefined;
    if (!isKnown) this.#typed.add(name);
    card.tags ??= new Set(this.#tagsOf(card));
    const takeBack = turn([card.tags], name, isOn);
    this.drawTags();
    this.onTurn?.(name);
    return () => (takeBack(), this.drawTags());
  }

  confirm() {
    const card = this.current;
    if (!this.#isSeen()) return;
    if (!this.#hasAnswer(card)) return showIgnored(`give its tags first, or press ${$("#buttons [data-none]").dataset.key || "“none”"} if none applies`);
    const tags = this.#tagsOf(card), typed = tags.filter((tag) => this.#typed.has(tag));
    this.#saved.set(card.row, tags);
    this.save(tags, { isKnown: true, typed }, `${card.place} has ${inWords(tags)}`);
  }

  // What has not been saved is the last change, and so is undone first.
  undo() {
    if (!this.current?.tags) return super.undo();
    this.current.tags = null;
    this.drawTags();
    showNotice("Undid your changes to this one’s tags.");
  }

  leave() {
    if (this.current?.tags) showNotice(`The tags of ${this.current.place} were not saved.`);
    super.leave();
    this.drawTags();
  }

  drawn() {
    super.drawn();
    this.drawTags();
  }

  // The tags on the screen stay while the model learns from the last label, or a key that was meant
  // to turn one off might turn it on. They follow only a change to the tags or their descriptions.
  reviseGuess(shown, again) {
    const [old, fresh] = [shown, again].map((card) => $(".offered", card.guessBar).dataset);
    const known = new Set(JSON.parse(fresh.known)), gone = JSON.parse(old.known).filter((tag) => !known.has(tag));
    if (!gone.length && (shown.tags || (old.edition === fresh.edition && shown.label === again.label))) return;
    if (gone.length) fresh.edition = "outdated"; // the model has yet to learn of it
    for (const tag of gone) shown.tags?.delete(tag);
    this.#saved.delete(shown.row);
    shown.guessBar.replaceChildren(...again.guessBar.childNodes);
    Object.assign(shown, { guess: again.guess, label: again.label });
    watch(shown.guessBar);
    this.drawTags();
  }

  drawTags() {
    const card = this.current, tags = card ? this.#tagsOf(card) : [], hasAnswer = card && this.#hasAnswer(card);
    for (const button of buttons()) {
      const isOn = meansNone(button.dataset.class) ? hasAnswer && !tags.length : tags.includes(button.dataset.class);
      button.ariaPressed = card ? String(Boolean(isOn)) : null;
    }
    if (!card) return;
    const offered = $(".offered", card.guessBar);
    for (const tag of tags.filter((tag) => ![...offered.children].some(({ dataset }) => dataset.give === tag))) {
      const chip = element("button", { tabIndex: -1 }, element("span", {}, named(tag)));
      chip.dataset.give = tag;
      offered.append(chip);
    }
    for (const chip of offered.children) chip.ariaPressed = String(tags.includes(chip.dataset.give));
    const save = $("[data-do=confirm]", card.guessBar);
    save.disabled = !hasAnswer;
    $("span", save).textContent = hasAnswer ? `Save ${tags.length ? counted(tags.length, "tag") : "with no tag"}` : "Save";
  }

  #tagsOf(card) {
    return [...(card.tags ?? (!card.label && this.#saved.get(card.row) || shownTags(card)))];
  }

  #hasAnswer(card) {
    return Boolean(card.tags || card.label || card.guess || this.#saved.has(card.row));
  }

  #isSeen() {
    return this.isSeen(this.current?.item) && this.isSeen(this.current.guessBar);
  }
}

// A key changes the rows that have been seen, and marks them. Their other tags are the model's
// guesses, so nothing becomes a label until Enter.
export class TagAnswers extends Answers {
  isToggling = true;
  #changed = new Map(); // the tags of each such row
  #typed = new Set();

  label(name, isKnown = true, isOn = undefined) {
    if (!name) return super.label("");
    const lines = this.targetLines().filter((line) => hasBeenSeen(line) && hasBeenSeen($(".verdict", line)));
    if (!lines.length || !hasLookedBack()) return void this.refuse();
    if (!isKnown) this.#typed.add(name);
    const rows = lines.map((line) => Number(line.dataset.row)), fresh = rows.filter((row) => !this.#changed.has(row));
    rows.forEach((row, at) => fresh.includes(row) && this.#changed.set(row, new Set(shownTags(lines[at].dataset))));
    const takeBack = turn(rows.map((row) => this.#changed.get(row)), name, isOn);
    this.mark();
    return () => {
      takeBack();
      fresh.forEach((row) => this.#changed.delete(row));
      this.mark();
    };
  }

  confirm() {
    if (!this.#changed.size) return super.confirm();
    const labels = [...this.#changed].map(([row, tags]) => [row, [...tags]]);
    const changed = this.#changed;
    this.#changed = new Map();
    if (!this.save(labels, { isKnown: true, typed: [...this.#typed] }, "with the tags shown")) this.#changed = changed;
    this.mark();
  }

  guessOf(line) {
    return JSON.parse(line.dataset.guess);
  }

  undo() {
    return this.#changed.size ? this.forget() : super.undo();
  }

  escape() {
    return this.#changed.size ? this.forget() : super.escape();
  }

  forget() {
    if (this.#changed.size) showNotice(`Dropped the changes to ${counted(this.#changed.size)}, which were not saved.`);
    this.#changed.clear();
    this.mark();
  }

  // A row that is left out after its tags were changed must not be saved with the others.
  leftOut(row) {
    this.#changed.delete(row);
  }

  mark(shouldScroll) {
    super.mark(shouldScroll);
    for (const line of $$("#list [data-row]")) {
      const tags = this.#changed.get(Number(line.dataset.row)), verdict = $(".verdict", line);
      // A row that shrank would bring another into view, which the next key would then change too.
      line.style.height = tags ? line.style.height || `${line.offsetHeight}px` : "";
      $(".changed", verdict)?.remove();
      if (!tags) continue;
      const names = tags.size ? [...tags].map(named) : [element("i", {}, "no tag")];
      verdict.append(element("div", { className: "changed tags" }, ...names, element("span", { className: "tag warning" }, "not saved")));
    }
    const count = this.#changed.size;
    $("#changed").hidden = !count;
    $("#changed b").textContent = counted(count);
  }
}
