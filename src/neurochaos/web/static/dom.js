export const $ = (selector, parent = document) => parent.querySelector(selector);
export const $$ = (selector, parent = document) => [...parent.querySelectorAll(selector)];
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function counted(count, noun = document.body.dataset.noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const parsed = (html) => Object.assign(document.createElement("div"), { innerHTML: html });

export function replay(audio) {
  if (!audio) return;
  audio.currentTime = 0;
  audio.play().catch(() => {}); // browsers refuse to play before the first key or click
}

const filled = new WeakMap();

// Put in HTML from the server. If it is what is there, focus and typed text are left alone.
export function fill(element, html) {
  if (filled.get(element) === html) return false;
  filled.set(element, html);
  element.innerHTML = html;
  return true;
}
