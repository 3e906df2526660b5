// The editor's workbench: proposed blocks and merges, the topics, and the commonest tags, to correct many at a time.

import { get } from "../api.js";
import { counted, el, fill, heading, marked, number } from "../dom.js";
import { kindOf, separatorOf, spelled, topicsFirst } from "../spelling.js";
import { choice, link } from "../state.js";
import { tagName, tone } from "../tags.js";
import { tree } from "../tree.js";
import { curateButton } from "./curation.js";
import { correctAll } from "./saving.js";

const COMMONEST = 60;

export function tidyView() {
  const lists = el("div.narrow");
  const accept = el("button.button.primary", { onclick: acceptTicked });
  // By tag, the change that is ticked.
  const ticked = new Map();

  const isTicked = (change) => ticked.get(choice(change.tagger, change.tag))?.action === change.action;

  function drawTicks() {
    for (const box of lists.querySelectorAll("input")) box.checked = box.changes.every(isTicked);
    accept.setAttribute("aria-disabled", String(!ticked.size));
    fill(accept, ticked.size ? `Apply ${counted(ticked.size, "correction")}` : "Nothing is ticked");
  }

  function tickBox(changes, label) {
    const onchange = () => {
      for (const change of changes) {
        const key = choice(change.tagger, change.tag);
        if (box.checked) ticked.set(key, change);
        else ticked.delete(key);
      }
      drawTicks();
    };
    const box = el("input", { type: "checkbox", onchange, "aria-label": label, "data-key": `tick ${label}` });
    return Object.assign(box, { changes });
  }

  function acceptTicked() {
    // Merges first, since a merge into a tag that has just been blocked would be refused.
    const changes = [...ticked.values()].sort((a, b) => b.action.localeCompare(a.action));
    if (changes.length) correctAll({ corrections: changes }, changes);
    ticked.clear();
    drawTicks();
  }

  const changeOf = ({ action, tagger, tag, into }) => ({ action, tagger, tag, ...(into && { into }) });
  const documents = (tagger, tag, count) =>
    el("a.count", { href: link({ tag: choice(tagger, tag) }), title: "Show the documents" }, number(count));
  const section = (title, lead, ...content) =>
    el("section.narrow", { "aria-label": title }, el("h2", {}, title), el("p.lead", {}, lead), content);

  function proposalRow(proposal) {
    const { tagger, tag, into, reason, count, examples } = proposal;
    const label = into ? `Merge ${tag} into ${into}` : `Block ${tag}`;
    const example = ({ snippet, ...address }) =>
      el("a.example", { href: link({ view: "document", ...address }) }, marked("span", snippet));
    return el(
      "li",
      {},
      el(
        "div",
        {},
        el(
          "label",
          {},
          tickBox([changeOf(proposal)], label),
          el("h3", {}, tagName(tagger, tag), into && ` → ${spelled(tagger, into)}`),
          el("span.quiet", {}, reason),
        ),
        examples.map(example),
      ),
      documents(tagger, tag, count),
    );
  }

  function proposed(title, lead, proposals) {
    if (!proposals.length) return null;
    const all = el("label", {}, tickBox(proposals.map(changeOf), `All ${title.toLowerCase()}`), "All of these");
    return section(title, lead, el("ul.card.rows.proposals", {}, el("li", {}, all), proposals.map(proposalRow)));
  }

  function branches(tagger, nodes) {
    const item = ({ tag, name, count, children }) =>
      el(
        "li",
        {},
        el(
          "div.row",
          {},
          tagName(tagger, tag, { text: name }),
          documents(tagger, tag, count),
          curateButton(tagger, tag),
        ),
        children.length > 0 && branches(tagger, children),
      );
    return el("ul", {}, nodes.map(item));
  }

  function facetSection(tagger, counts) {
    if (!counts.length) return null;
    if (separatorOf(tagger) || kindOf(tagger) === "categories") {
      const lead = `The pencil renames one, merges it into another, or ${kindOf(tagger) === "topics" ? "hides" : "blocks"} it.`;
      return section(
        heading(tagger),
        lead,
        el("div.card.outline", tone(tagger), branches(tagger, tree(tagger, counts))),
      );
    }
    const item = ({ tag, count }) =>
      el(
        "li.row",
        {},
        el("label", {}, tickBox([{ action: "block", tagger, tag }], `Block the tag ${tag}`), tagName(tagger, tag)),
        documents(tagger, tag, count),
        curateButton(tagger, tag),
      );
    const list = el("div.card.outline", tone(tagger), el("ul", {}, counts.map(item)));
    return section(heading(tagger), "The commonest ones. Tick those to block, or merge one with its pencil.", list);
  }

  async function show(_, signal) {
    const [{ proposals, total }, { facets }] = await Promise.all([
      get("proposals", {}, signal),
      get("search", { size: 0, facet_size: COMMONEST }, signal),
    ]);
    const having = (action) => proposals.filter((proposal) => proposal.action === action);
    fill(
      lists,
      proposed("Proposed blocks", "These say little about a document in this collection.", having("block")),
      proposed("Proposed merges", "These seem to be two names for one thing.", having("merge")),
      total > proposals.length &&
        el("p.quiet", {}, `${number(total - proposals.length)} rarer proposals follow these.`),
      !total && el("p.quiet", {}, "No proposals are open. ", el("code", {}, "tagwright learn"), " makes them."),
      topicsFirst(Object.keys(facets)).map((tagger) => facetSection(tagger, facets[tagger])),
    );
    drawTicks();
  }

  const header = el("header.sticky", {}, el("h1", {}, "Tidy"), accept);
  const lead = el("p.lead", {}, "Clean the sidebar. Everything here can be undone under Corrections.");
  return { element: el("div.narrow", {}, header, lead, lists), show };
}
