// Mark some words in an element that holds only text. The text stays text.

const IDEOGRAPHS = /[\u3040-\u9fff]/; // scripts that have no spaces between words
const LETTER = "[\\p{L}\\p{N}\\p{M}]";

function pattern(word) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return IDEOGRAPHS.test(word) ? literal : `(?<!${LETTER})${literal}(?!${LETTER})`;
}

export function highlight(element, words) {
  if (!words.length) return;
  const pieces = element.textContent.split(new RegExp(`(${words.map(pattern).join("|")})`, "iu"));
  const marked = (textContent) => Object.assign(document.createElement("mark"), { textContent });
  element.replaceChildren(...pieces.map((piece, position) => (position % 2 ? marked(piece) : piece)));
}
