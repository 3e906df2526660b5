// The corrections in force, newest first, each with its Undo.

import { get } from "./api.js";
import { describe, undo } from "./curation.js";
import { el, fill, notice } from "./dom.js";
import { link } from "./state.js";

function row(correction) {
  const { tagger, document: address } = correction;
  const where = address
    ? el("a", { href: link({ view: "document", ...address }) }, `document ${address.id}`)
    : "all documents";
  return el(
    "li",
    {},
    el("div", {}, el("h3", {}, describe(correction)), el("p.quiet", {}, `${tagger} · `, where)),
    el("button.button", { onclick: () => undo(correction), "aria-label": `Undo: ${describe(correction)}` }, "Undo"),
  );
}

export function correctionsView() {
  const element = el("div.narrow");

  async function show(_, signal) {
    const { corrections } = await get("corrections", {}, signal);
    fill(
      element,
      el("h1", {}, "Corrections"),
      el(
        "p.lead",
        {},
        "These are kept apart from the computed tags, and still hold after a document is tagged or indexed again.",
      ),
      corrections.length
        ? el("ul.card.rows", {}, corrections.map(row))
        : notice("No corrections yet", "Use the pencil beside a tag to block it, merge it, or take it off a document."),
    );
  }

  return { element, show };
}
