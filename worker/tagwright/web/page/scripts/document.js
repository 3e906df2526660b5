// One document, with each keyword marked where it occurs, and its tags with their scores.

import { get } from "./api.js";
import { addForm, curateButton } from "./curation.js";
import { el, fill, heading, icon, marked, notice, plain, score, writing } from "./dom.js";
import { choice, link, selection } from "./state.js";
import { tone } from "./tags.js";

export function documentView(about) {
  const element = el("div.document");

  function spotlight(tag) {
    for (const mark of element.querySelectorAll("mark")) mark.classList.toggle("lit", mark.marks.includes(tag));
  }

  function tagRow(tagger, tag, address) {
    const [on, off] = [() => spotlight(tag.tag), () => spotlight(null)];
    const href = link({ tag: choice(tagger, tag.tag) });
    return el(
      "li",
      { onmouseenter: on, onfocusin: on, onmouseleave: off, onfocusout: off },
      el("a.name", { href, ...writing(tag.tag) }, tag.tag),
      score(tag.score),
      about.curate && curateButton(tagger, tag.tag, address),
    );
  }

  function taggerPanel(tagger, tags, address) {
    return el(
      "section.card",
      { "aria-label": heading(tagger), ...tone(tagger) },
      el("h2.label", {}, heading(tagger)),
      tags.length
        ? el(
            "ol.scored",
            {},
            tags.map((tag) => tagRow(tagger, tag, address)),
          )
        : el("p.quiet", {}, "None."),
      about.curate && addForm(tagger, address),
    );
  }

  function article({ index, id, title, text, truncated }) {
    return el(
      "article.card",
      {},
      title.length ? marked("h1", title) : el("h1", {}, `Document ${id}`),
      el("p.quiet.address", {}, `${index} / ${id}`),
      text.length ? marked("p.text", text) : el("p.quiet", {}, "There is no text in the fields that are tagged."),
      truncated && el("p.warning", {}, "The text goes on. Only its beginning is shown."),
    );
  }

  async function show(state, signal) {
    const back = el(
      "a.back",
      { href: link({ ...selection(state), page: state.page }) },
      icon("back"),
      "Back to results",
    );
    let found;
    try {
      found = await get("document", { index: state.index, id: state.id, routing: state.routing }, signal);
    } catch (error) {
      if (error.status !== 404 && error.status !== 422) throw error;
      return fill(element, back, notice("There is no such document", error.message));
    }
    const address = { index: found.index, id: found.id, routing: found.routing };
    const panels = Object.entries(found.tags).map(([tagger, tags]) => taggerPanel(tagger, tags, address));
    if (found.title.length) document.title = `${plain(found.title)} · Tagwright`;
    fill(element, back, article(found), el("aside", { "aria-label": "Tags" }, panels));
  }

  return { element, show };
}
