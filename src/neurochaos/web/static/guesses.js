// Enter must not agree with a guess that changed too lately for anyone to have read it.

const READING_MS = 400;
const changes = new WeakMap();

export const noteNewGuess = (shown) => changes.set(shown, performance.now());
export const hasNewGuess = (shown) => performance.now() - (changes.get(shown) ?? -Infinity) < READING_MS;
