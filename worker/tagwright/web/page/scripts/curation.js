// Making and undoing corrections, and saying when they have reached the index.

import { call, get } from "./api.js";
import { completing } from "./completion.js";
import { el, fill, icon } from "./dom.js";
import { redraw } from "./state.js";

const toast = document.getElementById("toast");
let turns = 0;

export function describe({ action, tag, into }) {
  const sentences = {
    block: `Blocked “${tag}”`,
    merge: `Merged “${tag}” into “${into}”`,
    add: `Added “${tag}”`,
    remove: `Removed “${tag}”`,
  };
  return sentences[action];
}

function say(kind, message, action) {
  const dismiss = el("button.tool", { onclick: () => fill(toast), "aria-label": "Dismiss" }, icon("close"));
  fill(toast, el(`div.toast.${kind}`, {}, el("span", {}, message), action, dismiss));
}

// The server answers once a correction is stored, and rewrites the documents afterwards.
async function follow(saving, done) {
  const turn = ++turns;
  say("working", "Updating the documents…");
  try {
    const saved = await saving;
    let progress;
    for (let pause = 100; (progress = await get("progress")).applying; pause = Math.min(2 * pause, 1000)) {
      await new Promise((resume) => setTimeout(resume, pause));
    }
    if (turn !== turns) return;
    if (progress.error) say("failed", `The change is saved, but the documents do not show it yet. ${progress.error}`);
    else say("done", ...done(saved));
    redraw();
  } catch (error) {
    say("failed", error.message);
  }
}

export function undo(correction) {
  const saving = call("DELETE", `corrections/${encodeURIComponent(correction.id)}`);
  follow(saving, () => [`Undone: ${describe(correction)}.`]);
}

function correct(body) {
  follow(call("POST", "corrections", { body }), (correction) => [
    `${describe(correction)}.`,
    el("button.more", { onclick: () => undo(correction) }, "Undo"),
  ]);
}

function tagForm(tagger, label, button, submit) {
  const attributes = { required: true, maxlength: 200, pattern: ".*\\S.*", placeholder: label, "aria-label": label };
  const input = el("input", { ...attributes, "data-key": `${tagger} ${label}` });
  const onsubmit = (event) => {
    event.preventDefault();
    submit(input.value.trim());
  };
  const box = completing(
    input,
    () => ({ tagger }),
    (_, tag) => (input.value = tag),
  );
  return el("form.inline-form", { onsubmit }, box, el("button.button", {}, button));
}

export function addForm(tagger, address) {
  return tagForm(tagger, "Add a tag", "Add", (tag) => correct({ action: "add", tagger, tag, document: address }));
}

function openDialog(tagger, tag, address) {
  const choose = (details) => {
    dialog.close();
    correct({ tagger, tag, ...details });
  };
  const option = (title, explanation, control) =>
    el("section.option", {}, el("div", {}, el("h3", {}, title), el("p.quiet", {}, explanation)), control);
  const button = (name, text, details) => el(name, { onclick: () => choose(details) }, text);
  const close = el("button.tool", { onclick: () => dialog.close(), "aria-label": "Close" }, icon("close"));
  const dialog = el(
    "dialog",
    { "aria-labelledby": "dialog-title", onclose: () => dialog.remove() },
    el("header", {}, el("h2", { id: "dialog-title" }, `Correct “${tag}”`), close),
    address &&
      option(
        "This document",
        "Take the tag off this one only.",
        button("button.button", "Remove", { action: "remove", document: address }),
      ),
    option(
      "Merge",
      "Every document with this tag gets another in its place.",
      tagForm(tagger, "Merge into", "Merge", (into) => choose({ action: "merge", into })),
    ),
    option(
      "Block",
      "No document gets this tag, now or later.",
      button("button.button.danger", "Block", { action: "block" }),
    ),
    el("p.quiet", {}, "Any of these can be undone under Corrections."),
  );
  document.body.append(dialog);
  dialog.showModal();
}

export function curateButton(tagger, tag, address) {
  const label = `Correct ${tag}`;
  return el(
    "button.tool",
    { onclick: () => openDialog(tagger, tag, address), "aria-label": label, title: label },
    icon("edit"),
  );
}
