// Match what is typed with the names of classes.

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) => folded(text).split(/[\s_\-./:]+/).filter(Boolean);
const spaced = (text) => text.normalize("NFC").replace(/(?<=\p{L})[\s_-]+(?=\p{L})/gu, " ");

// Whether the text is this very name. Spaces, hyphens and underscores between words are alike.
export function isSameName(text, name, isInAnyCase) {
  const [typed, known] = [text, name].map(spaced);
  return isInAnyCase ? typed.toLowerCase() === known.toLowerCase() : typed === known;
}

// 0 for a name that starts with the text, 1 if each typed word starts one of its words, 2 if it
// only holds each, and -1 if it lacks one.
export function matchRank(text, name) {
  const typed = wordsOf(text), words = wordsOf(name);
  if (!typed.length) return name.includes(text) ? 0 : -1;
  return [
    words.join(" ").startsWith(typed.join(" ")),
    typed.every((part) => words.some((word) => word.startsWith(part))),
    typed.every((part) => words.join("").includes(part)),
  ].indexOf(true);
}
