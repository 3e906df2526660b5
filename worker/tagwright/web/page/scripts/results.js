// The list of hits, and the links to its other pages.

import { el, marked, notice, number } from "./dom.js";
import { kindOf } from "./spelling.js";
import { choice, link, selection } from "./state.js";
import { chip, narrowest } from "./tags.js";

const KEYWORDS_A_HIT = 6;
const OTHERS_A_HIT = 3;

export const hitKey = ({ index, id, routing }) => `hit ${JSON.stringify([index, id, routing])}`;

function hitItem(state, { index, id, routing, title, snippet, tags }) {
  const href = link({ view: "document", ...selection(state), page: state.page, index, id, routing });
  const chips = Object.entries(tags).map(([tagger, names]) =>
    narrowest(tagger, names)
      .filter(
        (tag, rank) =>
          rank < (kindOf(tagger) === "keywords" ? KEYWORDS_A_HIT : OTHERS_A_HIT) ||
          state.tag.includes(choice(tagger, tag)),
      )
      .map((tag) => chip(state, { tagger, tag }, { index, id, routing })),
  );
  return el(
    "li.hit",
    {},
    el(
      title.length ? "h3" : "h3.untitled",
      {},
      el(
        "a",
        { href, "data-key": hitKey({ index, id, routing }) },
        title.length ? marked("span", title) : `Document ${id}`,
      ),
    ),
    snippet.length > 0 && marked("p", snippet),
    el("div.chips", {}, chips),
  );
}

function pager(state, pages) {
  const to = (page, text, key = page) => {
    const attributes = { href: link({ ...selection(state), page }), "data-key": `page ${key}` };
    return el("a", { ...attributes, "aria-current": page === state.page && "page" }, text);
  };
  const near = [1, state.page - 1, state.page, state.page + 1, pages].filter((page) => page >= 1 && page <= pages);
  const numbers = [...new Set(near)].map((page, at, all) => [
    page - all[at - 1] > 1 && el("span", {}, "…"),
    to(page, number(page)),
  ]);
  return el(
    "nav.pager",
    { "aria-label": "Pages" },
    state.page > 1 && to(state.page - 1, "Previous", "previous"),
    numbers,
    state.page < pages && to(state.page + 1, "Next", "next"),
  );
}

function nothing(state, total) {
  const button = (target, text) => el("a.button", { href: link(target) }, text);
  if (total)
    return notice(
      "There is no such page",
      "The results end before it.",
      button(selection(state), "Go to the first page"),
    );
  if (state.q || state.tag.length || state.not.length) {
    return notice("No documents match", "Try fewer words, or take a tag off.", button({}, "Show all documents"));
  }
  return notice("This index is empty", "Documents appear here once they are indexed.");
}

export function results(state, { hits, total, pages }) {
  if (!hits.length) return nothing(state, total);
  return [
    el(
      "ol.hits",
      {},
      hits.map((hit) => hitItem(state, hit)),
    ),
    pages > 1 && pager(state, pages),
  ];
}
