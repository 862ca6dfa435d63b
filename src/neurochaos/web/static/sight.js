// What has been on the screen. Nothing else may be labelled.

import { $$ } from "./dom.js";

// Nobody reads an item and answers sooner than this, so such a key was meant for the last one.
export const READING_MS = 400;
const IN_VIEW = 0.5; // the part of an element that must show

const sightings = new WeakMap(); // for each element: `since` when it is in view, or that it `wasSeen`
let awayAt = -Infinity;

// When the key or click that is being handled was made, which on a busy computer is well before now.
export let pressedAt = 0;
for (const type of ["keydown", "click"]) addEventListener(type, (event) => (pressedAt = event.timeStamp), true);

function loaded(picture) {
  return picture.complete || new Promise((resolve) => ["load", "error"].forEach((type) => picture.addEventListener(type, resolve)));
}

// It reports after painting, so never in a hidden tab.
const observer = new IntersectionObserver((entries) => entries.forEach(async ({ target, intersectionRatio }) => {
  const { since, wasSeen } = sightings.get(target);
  const sighting = { since: Infinity, wasSeen: wasSeen || performance.now() - since >= READING_MS };
  sightings.set(target, sighting);
  if (!target.isConnected) observer.unobserve(target);
  if (intersectionRatio < IN_VIEW) return;
  await Promise.all($$("img", target).map(loaded));
  sighting.since = performance.now();
  target.dataset.painted = ""; // for tests and benchmarks
}), { threshold: IN_VIEW });

// Start afresh with an element that is new, or that now says something else.
export function watch(element) {
  sightings.set(element, { since: Infinity, wasSeen: false });
  delete element.dataset.painted;
  observer.unobserve(element);
  observer.observe(element);
}

export function hasBeenSeen(element) {
  const sighting = sightings.get(element);
  return Boolean(sighting) && (sighting.wasSeen || pressedAt - sighting.since >= READING_MS);
}

// The last key was for something else, such as another item or a dialog, and may be pressed twice.
export const lookAway = () => (awayAt = performance.now());
export const hasLookedBack = () => pressedAt - awayAt >= READING_MS;

// The last key was for these elements after all, which had been seen.
export function lookBack(...elements) {
  awayAt = -Infinity;
  for (const element of elements) sightings.set(element, { since: Infinity, wasSeen: true });
}

document.addEventListener("visibilitychange", lookAway);
