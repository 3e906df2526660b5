// The controls that correct one tag: the pencil with its dialog, and the box that adds a tag to a document.

import { get } from "../api.js";
import { completing } from "../completion.js";
import { el, icon, refocus } from "../dom.js";
import { kindOf, levels, separatorOf, spelled } from "../spelling.js";
import { correct } from "./saving.js";

// `submit` gets the box's text. Where it resolves to nothing, the text comes back, unless more has been typed.
function tagForm(tagger, label, button, submit, value) {
  const input = el("input", { maxlength: 256, placeholder: label, "aria-label": label, dir: "auto", value });
  input.dataset.key = `${label} ${tagger}`;
  const onsubmit = async (event) => {
    event.preventDefault();
    const text = input.value.trim();
    if (!text) return input.focus();
    input.value = "";
    if (!(await submit(text))) input.value ||= text;
  };
  const pick = (_, tag) => (input.value = tag);
  const box = value === undefined ? completing(input, () => ({ tagger }), pick) : input;
  return el("form.inline-form", { onsubmit }, box, el("button.button", {}, button));
}

export function addForm(tagger, address, about) {
  // Where a document has one category, a second one takes its place.
  const labels = about.classifiers.includes(tagger) && get("labels", { tagger }).catch(() => null);
  return tagForm(tagger, "Add a tag", "Add", async (tag) => {
    const change = (await labels)?.many === false ? { action: "replace", tags: [tag] } : { action: "add", tag };
    return correct({ ...change, tagger, document: address });
  });
}

function openDialog(tagger, tag, address) {
  const choose = (details) => {
    dialog.close();
    return correct({ tagger, tag, ...details });
  };
  const option = (title, explanation, control) =>
    el("section.option", {}, el("div", {}, el("h3", {}, title), el("p.quiet", {}, explanation)), control);
  const button = (name, text, details) => el(name, { onclick: () => choose(details) }, text);
  const path = levels(tagger, tag);
  const renamed = (name) => [...path.slice(0, -1), name].join(separatorOf(tagger));
  const below = separatorOf(tagger) ? " Those under it go along." : "";
  const [noun, block] = kindOf(tagger) === "topics" ? ["topic", "Hide"] : ["tag", "Block"];
  const close = el("button.tool", { onclick: () => dialog.close(), "aria-label": "Close" }, icon("close"));
  const onclose = () => {
    dialog.remove();
    if (document.activeElement === document.body) refocus();
  };
  const dialog = el(
    "dialog",
    { "aria-labelledby": "dialog-title", onclose },
    el("header", {}, el("h2", { id: "dialog-title" }, `Correct “${spelled(tagger, tag)}”`), close),
    address &&
      option(
        "This document",
        `Take the ${noun} off this one only.`,
        button("button.button", "Remove", { action: "remove", document: address }),
      ),
    kindOf(tagger) !== "keywords" &&
      option(
        "Rename",
        `The ${noun} gets a new name in every document.`,
        tagForm(
          tagger,
          "New name",
          "Rename",
          (name) => choose({ action: "merge", into: renamed(name), new: true }),
          path.at(-1),
        ),
      ),
    option(
      "Merge",
      `Every document with this ${noun} gets another in its place.${below}`,
      tagForm(tagger, "Merge into", "Merge", (into) => choose({ action: "merge", into })),
    ),
    option(
      block,
      `No document gets this ${noun}, now or later.${below}`,
      button("button.button.danger", block, { action: "block" }),
    ),
    el("p.quiet", {}, "Any of these can be undone under Corrections."),
  );
  document.body.append(dialog);
  dialog.showModal();
}

export function curateButton(tagger, tag, address) {
  const label = `Correct ${spelled(tagger, tag)}`;
  const attributes = { "aria-label": label, title: label, "data-key": `correct ${tagger}:${tag}` };
  return el("button.tool", { onclick: () => openDialog(tagger, tag, address), ...attributes }, icon("edit"));
}
