// Making and undoing corrections, and saying when they have reached the index.

import { call, get } from "../api.js";
import { counted, el, fill, icon, refocus } from "../dom.js";
import { redraw } from "../state.js";
import { expect, forget, repaint } from "./pending.js";

const RETRY_MS = 2000;

const toast = document.getElementById("toast");
// The ids of corrections that this page has asked to undo.
export const undone = new Set();
let turns = 0;

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const quoted = (tags) => (tags.length ? tags.map((tag) => `“${tag}”`).join(", ") : "no tags");

export function describe({ action, tag, into, tags = [] }) {
  const sentences = {
    block: `Blocked “${tag}”`,
    merge: `Merged “${tag}” into “${into}”`,
    add: `Added “${tag}”`,
    remove: `Removed “${tag}”`,
    confirm: `Confirmed ${quoted(tags)}`,
    replace: `Replaced the tags with ${quoted(tags)}`,
  };
  return sentences[action];
}

// `actions` are pairs of a button's text and what it does.
export function say(kind, message, actions = []) {
  const hadKeyboard = toast.contains(document.activeElement);
  const acting = (act) => (event) => {
    // The second click of a double click would land on whatever button came next.
    if (event.detail > 1) return;
    fill(toast);
    refocus();
    act();
  };
  const buttons = actions.map(([text, act]) => el("button.more", { onclick: acting(act), "data-key": text }, text));
  const dismiss = el("button.tool", { onclick: acting(() => {}), "aria-label": "Dismiss" }, icon("close"));
  fill(toast, el(`div.toast.${kind}`, {}, el("span", {}, message), buttons, dismiss));
  if (hadKeyboard && !toast.contains(document.activeElement)) refocus();
}

// Sending a correction or an undo twice does no harm, so one that got no answer is sent until it gets one.
async function persistently(request, onTrouble) {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (error.status && error.status !== 503) throw error;
      onTrouble(error);
      await pause(RETRY_MS);
    }
  }
}

// The server answers once a correction is stored, and rewrites the documents afterwards.
async function untilApplied(tell, message, actions) {
  const waiting = (why) => tell("failed", `${message} It is saved, but may not show yet. ${why}`, actions);
  tell("working", `${message} Updating the documents…`, actions);
  for (let wait = 100; ; wait = Math.min(2 * wait, 1000)) {
    const { applying, error } = await persistently(
      () => get("progress"),
      (trouble) => waiting(trouble.message),
    );
    if (!applying && !error) return tell("done", message, actions);
    if (error) waiting(error);
    await pause(error ? RETRY_MS : wait);
  }
}

// Resolves to the server's answer, or to null where it refused. `done` and `refused` give the toast's words and buttons.
async function save(request, changes, done, refused = () => []) {
  const turn = ++turns;
  let said;
  // Only the latest correction reports its progress, and says each thing once.
  const tell = (kind, message, actions) => turn === turns && said !== message && say(kind, (said = message), actions);
  expect(changes);
  tell("working", "Saving…");
  try {
    const answer = await persistently(request, (error) => tell("failed", `${error.message} Trying again…`));
    untilApplied(tell, ...done(answer))
      .catch((error) => say("failed", error.message))
      .then(() => {
        forget(changes);
        redraw();
      });
    return answer;
  } catch (error) {
    forget(changes);
    repaint();
    turns++;
    say("failed", error.message, refused(error.details ?? {}));
    return null;
  }
}

// For a page that is opened while the server is still at work. Any blocked or merged tag that it shows is on its way out.
export async function catchUp() {
  if (!(await get("progress")).applying) return;
  const rules = (await get("corrections")).corrections.filter((correction) => !correction.document);
  const changes = rules.map(({ action, tagger, tag, into }) => ({ action, tagger, tag, into }));
  expect(changes);
  await untilApplied(() => {});
  forget(changes);
  redraw();
}

export async function undo(corrections) {
  const fresh = corrections.filter(({ id }) => !undone.has(id));
  if (!fresh.length) return true;
  const ids = fresh.map(({ id }) => id);
  const what = fresh.length > 1 ? counted(fresh.length, "correction") : describe(fresh[0]);
  ids.forEach((id) => undone.add(id));
  const answer = await save(
    () => call("POST", "undo", { body: { ids } }),
    [],
    () => [`Undone: ${what}.`],
  );
  if (!answer) ids.forEach((id) => undone.delete(id));
  repaint();
  return Boolean(answer);
}

const undoing = (corrections, changes) => [
  "Undo",
  () => {
    forget(changes);
    undo(corrections);
  },
];

// What an editor can do about a refusal.
function waysOut(change, { conflict, instead, unknown, nearest }) {
  const swap = (tag, other) => (unknown === undefined || tag === unknown ? other : tag);
  const using = (other) => {
    const key = change.into ? "into" : "tag";
    const changed = change.tags ? { tags: change.tags.map((tag) => swap(tag, other)) } : { [key]: other };
    return [`Use “${other}”`, () => correct({ ...change, ...changed })];
  };
  return [
    instead && !(change.tags?.length > 1) && using(instead),
    conflict && ["Undo that and go on", async () => (await undo([conflict])) && correct(change)],
    nearest && using(nearest),
    nearest && ["It is new", () => correct({ ...change, new: true })],
  ].filter(Boolean);
}

export function correct(change) {
  return save(
    () => call("POST", "corrections", { body: change }),
    [change],
    (correction) => [`${describe(correction)}.`, [undoing([correction], [change])]],
    (details) => waysOut(change, details),
  );
}

// `body` has the shape of an exported file.
export function correctAll(body, changes = []) {
  const summary = ({ made, existing, refused }) =>
    [
      `Made ${counted(made.length, "correction")}.`,
      existing > 0 && `${existing} had been made before.`,
      refused.length > 0 &&
        `${refused.length} refused, such as number ${refused[0].position + 1}: ${refused[0].detail}`,
    ]
      .filter(Boolean)
      .join(" ");
  return save(
    () => call("POST", "import", { body }),
    changes,
    (outcome) => [summary(outcome), outcome.made.length ? [undoing(outcome.made, changes)] : []],
  );
}
