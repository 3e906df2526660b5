// The corrections, newest first, each with its Undo. They can be filtered, exported and imported.

import { get } from "../api.js";
import { counted, el, fill, notice, number, writing } from "../dom.js";
import { link } from "../state.js";
import { correctAll, describe, say, undo, undone } from "./saving.js";

const ROWS = 200;

const when = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

function row(correction) {
  const { id, tagger, document: address, title, at } = correction;
  const name = address && (title || `Document ${address.id}`);
  const where = address
    ? [el("a", { href: link({ view: "document", ...address }), ...writing(name) }, name), ` in ${address.index}`]
    : "all documents";
  const attributes = {
    onclick: (event) => event.detail > 1 || undo([correction]),
    "aria-label": `Undo: ${describe(correction)}`,
    "aria-disabled": undone.has(id) && "true",
    "data-key": `undo ${id}`,
  };
  return el(
    undone.has(id) ? "li.undone" : "li",
    {},
    el(
      "div",
      {},
      el("h3", {}, describe(correction)),
      el("p.quiet", {}, el("time", { datetime: at }, when.format(new Date(at))), ` · ${tagger} · `, where),
    ),
    el("button.button", attributes, undone.has(id) ? "Undoing…" : "Undo"),
  );
}

function matches(correction, words) {
  const { action, tagger, title, document: address } = correction;
  const text = [describe(correction), action, tagger, title, address?.index, address?.id].join(" ").toLowerCase();
  return words.every((word) => text.includes(word));
}

async function download(about) {
  try {
    const file = new Blob([JSON.stringify(await get("export"), null, 1)], { type: "application/json" });
    const href = URL.createObjectURL(file);
    el("a", { href, download: `${about.index}-corrections.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    say("failed", error.message);
  }
}

async function upload(picker) {
  const [file] = picker.files;
  let content;
  try {
    content = JSON.parse(await file.text());
  } catch {
    // It gets the same message as JSON of another shape.
  }
  picker.value = "";
  if (Array.isArray(content?.corrections)) correctAll(content);
  else say("failed", `${file.name} is not a file of corrections. Choose one that Export has made.`);
}

export function correctionsView(about) {
  const filter = el("input", { type: "search", placeholder: "Filter", "aria-label": "Filter", oninput: draw });
  const picker = el("input", { type: "file", accept: ".json", hidden: true, onchange: () => upload(picker) });
  const lists = el("div.narrow");
  let [inForce, overruled] = [[], []];

  function listed(corrections) {
    const words = filter.value.toLowerCase().split(/\s+/);
    const found = corrections.filter((correction) => matches(correction, words));
    if (!found.length) return el("p.quiet", {}, "None matches the filter.");
    return [
      el("ul.card.rows", {}, found.slice(0, ROWS).map(row)),
      found.length > ROWS && el("p.quiet", {}, `The newest ${ROWS} of ${number(found.length)}. Filter to find others.`),
    ];
  }

  function draw() {
    fill(
      lists,
      inForce.length
        ? [el("h2", {}, `${counted(inForce.length, "correction")} in force`), listed(inForce)]
        : notice("No corrections yet", "Use the pencil beside a tag to block it, merge it, or take it off a document."),
      overruled.length > 0 && [
        el("h2", {}, "Overruled"),
        el("p.lead", {}, "Another correction has set these aside. Undoing that one brings them back."),
        listed(overruled),
      ],
    );
  }

  async function show(_, signal) {
    const replies = await Promise.all([false, true].map((overruled) => get("corrections", { overruled }, signal)));
    [inForce, overruled] = replies.map(({ corrections }) => corrections);
    draw();
  }

  addEventListener("pending", draw);
  const element = el(
    "div.narrow",
    {},
    el("h1", {}, "Corrections"),
    el(
      "p.lead",
      {},
      "These are kept apart from the computed tags, and hold when a document is tagged or indexed again.",
    ),
    el(
      "div.inline-form",
      {},
      filter,
      el("button.button", { onclick: () => download(about) }, "Export"),
      el("button.button", { onclick: () => picker.click() }, "Import"),
      picker,
    ),
    lists,
  );
  return { element, show };
}
