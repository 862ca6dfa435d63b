// Talk to the server. Changes go one at a time and in order, and none is dropped unanswered.

import { $, $$, sleep } from "./dom.js";

const reading = document.body.dataset.reading;
const OUTDATED = 409, STOPPING = 503, DISK_FAILED = 507;
const RETRY_MS = 1000, NOTICE_MS = 2500;
const GONE = "The connection to neurochaos is lost. If it was stopped, run it again: it resumes with every label that was shown as saved.";

// Changes that the server has not answered yet. They outlive a reload of the tab, but are kept
// under the secret address, as another run may number the rows differently.
const outbox = JSON.parse(sessionStorage.getItem(location.pathname) ?? "[]");
let queue = Promise.resolve();
let isStuck = false, isRereading = false;

export const isSettled = () => outbox.length === 0;

export function showProblem(text) {
  $("#problem").textContent = text;
  $("#problem").hidden = !text;
}

function block(text) {
  isStuck = true;
  showProblem(text);
}

function unblock() {
  if (isStuck) showProblem("");
  isStuck = false;
}

function showSaved(mark, word, detail = "") {
  const more = Object.assign(document.createElement("span"), { textContent: detail && `: ${detail}` });
  for (const status of $$("[data-saved]")) status.replaceChildren(`${mark} ${word}`, more.cloneNode(true));
}

let ignoredTimer;

export function showNotice(text) {
  $("#ignored").textContent = text;
  clearTimeout(ignoredTimer);
  ignoredTimer = setTimeout(() => $("#ignored").replaceChildren(), NOTICE_MS);
}

// Say for a moment why a key did nothing.
export const showIgnored = (reason) => showNotice(`Key ignored: ${reason}.`);

// The response, or null if the server has gone or is going.
function ask(address, options) {
  return fetch(address, options).then((response) => (response.status === STOPPING ? null : response), () => null);
}

export async function get(path, values = {}) {
  for (;;) {
    const response = await ask(`${reading}/${path}?${new URLSearchParams(values)}`);
    if (response?.ok) {
      if (isSettled()) unblock();
      return response.headers.get("Content-Type") === "application/json" ? response.json() : response.text();
    }
    if (response?.status === OUTDATED) {
      if (!isRereading) location.reload();
    } else if (response && response.status !== 403) {
      showProblem(await response.text());
    } else {
      block(GONE);
    }
    await sleep(RETRY_MS);
  }
}

// The server's state, from the `first` on, whenever it changes.
export async function* states(first) {
  for (let state = first ?? (await get("state")); ; state = await get("state", { version: state.version })) {
    yield state;
    // A browser has six connections for all its tabs, so a hidden one gives its own up.
    while (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

// While a change cannot be saved, no more are taken, so that little is ever at risk.
export function act(job) {
  if (isStuck) return undefined;
  showProblem("");
  return job();
}

export const showRefusal = (error) => showProblem(error.message);

// Resolves with the server's result once the change is on disk, and rejects if it is refused.
export function send(action, values = {}, description = "") {
  const change = { address: `${reading}/${action}`, description, body: { ...values, id: crypto.randomUUID() } };
  outbox.push(change);
  remember();
  return enqueue(change);
}

// For a change that may read the data again: the caller decides when to reload the page.
export async function sendRereading(action, values) {
  isRereading = true;
  const body = JSON.stringify({ ...values, id: crypto.randomUUID() });
  try {
    await queue;
    return await result(await post(`${reading}/${action}`, body));
  } catch (error) {
    isRereading = false;
    throw error;
  }
}

export function stopRereading() {
  isRereading = false;
}

function remember() {
  // A change to a whole large file does not fit in the browser's storage.
  const small = outbox.filter((change) => (change.body.labels?.length ?? 0) <= 20000);
  sessionStorage.setItem(location.pathname, JSON.stringify(small));
}

function enqueue(change) {
  $("#ignored").replaceChildren();
  showSaved("…", "Saving");
  const done = queue.then(() => deliver(change));
  queue = done.catch(() => {});
  return done;
}

async function deliver(change) {
  let response;
  while (!(response = await post(change.address, JSON.stringify(change.body))) || response.status === DISK_FAILED) {
    showSaved("!", "Not saved", change.description);
    block(response ? `${await response.text()} The page keeps trying.` : GONE);
    await sleep(RETRY_MS);
  }
  outbox.shift();
  remember();
  unblock();
  if (!response.ok) showSaved("!", "Not saved", change.description);
  const answer = await result(response);
  // Tabs share one history, so only the server knows what an undo took back.
  if (isSettled()) showSaved("✓", "Saved", answer?.what ? `undid ${answer.what}` : change.description);
  return answer;
}

function post(address, body) {
  return ask(address, { method: "POST", headers: { "Content-Type": "application/json" }, body });
}

async function result(response) {
  if (!response?.ok) throw new Error(response ? await response.text() : GONE);
  return (await response.json()).result;
}

for (const change of outbox) enqueue(change).catch(showRefusal);
addEventListener("beforeunload", (event) => isSettled() || event.preventDefault());
