// One document, with each keyword marked where it occurs, and its tags with their scores.

import { get } from "./api.js";
import { el, fill, heading, icon, marked, notice, plain, score } from "./dom.js";
import { addForm, curateButton } from "./editing/curation.js";
import { arriving } from "./editing/pending.js";
import { choice, link, selection } from "./state.js";
import { tagName, tone } from "./tags.js";

export function article({ index, id, title, text, truncated }) {
  return el(
    "article.card",
    {},
    el(
      "header",
      {},
      title.length ? marked("h1", title) : el("h1", {}, `Document ${id}`),
      el("p.quiet.address", {}, `${index} / ${id}`),
    ),
    text.length ? marked("p.text", text) : el("p.quiet", {}, "There is no text in the fields that are tagged."),
    truncated && el("p.warning", {}, "The text goes on. Only its beginning is shown."),
  );
}

export function documentView(about) {
  const element = el("div.document");
  let drawn;

  function spotlight(tag) {
    for (const mark of element.querySelectorAll("mark")) mark.classList.toggle("lit", mark.marks.includes(tag));
  }

  function tagRow(tagger, { tag, score: value }, address) {
    const [on, off] = [() => spotlight(tag), () => spotlight(null)];
    return el(
      "li",
      { onmouseenter: on, onfocusin: on, onmouseleave: off, onfocusout: off },
      el(
        "a.name",
        { href: link({ tag: choice(tagger, tag) }), "data-key": `tag ${tag}` },
        tagName(tagger, tag, { address }),
      ),
      score(value),
      about.curate && curateButton(tagger, tag, address),
    );
  }

  // Only the list is drawn again after a correction, so the box under it keeps what is being typed.
  function taggerPanel(tagger, address) {
    const list = el("div");
    let shown = [];
    const form = about.curate && addForm(tagger, address, about);
    const attributes = { "aria-label": heading(tagger), ...tone(tagger) };
    return {
      element: el("section.card", attributes, el("h2.label", {}, heading(tagger)), list, form),
      show(tags = shown) {
        shown = tags;
        const coming = arriving(tagger, address).filter((name) => !tags.some(({ tag }) => tag === name));
        const rows = [
          ...coming.map((tag) => el("li.quiet.working", {}, tag)),
          ...tags.map((tag) => tagRow(tagger, tag, address)),
        ];
        fill(list, rows.length ? el("ol.scored", {}, rows) : el("p.quiet", {}, "None."));
      },
    };
  }

  addEventListener("pending", () => drawn?.panels.forEach((panel) => panel.show()));

  async function show(state, signal) {
    const back = el(
      "a.back",
      { href: link({ ...selection(state), page: state.page }), "data-returning": true },
      icon("back"),
      "Back to results",
    );
    let found;
    try {
      found = await get("document", { index: state.index, id: state.id, routing: state.routing }, signal);
    } catch (error) {
      if (error.status !== 404 && error.status !== 422) throw error;
      drawn = null;
      return fill(element, back, notice("There is no such document", error.message));
    }
    const address = { index: found.index, id: found.id, routing: found.routing };
    const taggers = Object.keys(found.tags);
    const subject = `${location.search} ${taggers}`;
    if (found.title.length) document.title = `${plain(found.title)} · Tagwright`;
    if (drawn?.subject === subject) {
      element.querySelector("article").replaceWith(article(found));
    } else {
      drawn = { subject, panels: new Map(taggers.map((tagger) => [tagger, taggerPanel(tagger, address)])) };
      const panels = [...drawn.panels.values()].map((panel) => panel.element);
      fill(element, back, article(found), el("aside", { "aria-label": "Tags" }, panels));
    }
    drawn.panels.forEach((panel, tagger) => panel.show(found.tags[tagger]));
  }

  return { element, show };
}
