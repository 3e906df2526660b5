// The search view: the box, the selection, facets on one side, related tags and the cloud on the other.

import { get } from "./api.js";
import { completing } from "./completion.js";
import { counted, el, failure, fill, icon, notice, writing } from "./dom.js";
import { facet } from "./facet.js";
import { results } from "./results.js";
import { choice, current, go, link, redraw, selection, tagOf, withChoice } from "./state.js";
import { chip, cloud, tone } from "./tags.js";

function searchBox() {
  const placeholder = "Search, or start typing a tag";
  const input = el("input", {
    type: "search",
    maxlength: 200,
    placeholder,
    "aria-label": "Search",
    enterkeyhint: "search",
  });
  const pick = (tagger, tag) => {
    input.value = "";
    go(withChoice({ ...current(), q: "" }, choice(tagger, tag), "tag"));
  };
  const onsubmit = (event) => {
    event.preventDefault();
    go(link({ ...selection(current()), q: input.value.trim() }));
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || !input.isConnected || event.target.closest("input, textarea, dialog")) return;
    event.preventDefault();
    input.select();
  });
  const box = completing(input, () => ({ ...selection(current()), q: "" }), pick);
  const submit = el("button.button.primary", {}, "Search");
  return { input, element: el("form.search-box", { role: "search", onsubmit }, icon("search"), box, submit) };
}

function chosenTags(state) {
  const removable = (key, not) =>
    el(
      not ? "a.chip.excluded" : "a.chip",
      {
        href: withChoice(state, key, null),
        "aria-current": !not && "true",
        "aria-label": `${not ? "Stop excluding" : "Stop requiring"} ${tagOf(key)}`,
        ...tone(key.split(":")[0]),
      },
      not && el("span.count", {}, "not"),
      el("span.name", writing(key), tagOf(key)),
      icon("close"),
    );
  const chips = [...state.tag.map((key) => removable(key, false)), ...state.not.map((key) => removable(key, true))];
  return [chips, chips.length > 0 && el("a.more", { href: "?" }, "Clear all")];
}

const panel = (title, content) => content && el("section", { "aria-label": title }, el("h2.label", {}, title), content);

export function searchView(about) {
  const box = searchBox();
  const total = el("h1.total", { "aria-live": "polite" });
  const chosen = el("div.chosen", { role: "group", "aria-label": "Selection" });
  const sidebar = el("aside.facets", { id: "facets", "aria-label": "Facets" });
  const found = el("div.results");
  const discover = el("aside.discover", { "aria-label": "More tags" });
  const onclick = () => opener.setAttribute("aria-expanded", String(sidebar.classList.toggle("open")));
  const opener = el(
    "button.button.opener",
    { onclick, "aria-expanded": "false", "aria-controls": "facets" },
    icon("filter"),
    "Filters",
  );
  const facets = new Map();
  let shownQuery;

  function drawFacets(state, counts) {
    // Taggers are not known in advance: the first tags may be written while the page is open.
    const names = Object.keys(counts);
    if (names.join() !== [...facets.keys()].join()) {
      facets.clear();
      names.forEach((name) => facets.set(name, facet(name, about)));
      fill(
        sidebar,
        [...facets.values()].map(({ element }) => element),
      );
    }
    facets.forEach((its, name) => its.show(state, counts[name]));
    if (!names.length)
      fill(
        sidebar,
        notice("No tags yet", ["Run ", el("code", {}, `tagwright backfill ${about.index}`), " to add them."]),
      );
  }

  async function show(state, signal) {
    if (state.q !== shownQuery) box.input.value = shownQuery = state.q;
    let reply;
    try {
      reply = await get("search", { ...selection(state), page: state.page }, signal);
    } catch (error) {
      if (signal.aborted || error.status === 401) throw error;
      fill(total, "Search failed");
      fill(chosen, chosenTags(state));
      fill(found, failure(error, redraw));
      facets.clear();
      [sidebar, discover].forEach((element) => fill(element));
      return;
    }
    const [cloudTagger] = Object.keys(reply.facets);
    fill(total, counted(reply.total, "document"));
    fill(chosen, chosenTags(state));
    fill(found, results(state, reply));
    drawFacets(state, reply.facets);
    fill(
      discover,
      panel(
        "Related tags",
        reply.related.length > 0 &&
          el(
            "div.chips",
            {},
            reply.related.map((tag) => chip(state, tag)),
          ),
      ),
      panel("Tag cloud", cloudTagger && cloud(state, cloudTagger, reply.facets[cloudTagger])),
    );
  }

  const summary = el("div.summary", {}, total, opener, chosen);
  return { show, element: el("div.search", {}, box.element, summary, sidebar, found, discover) };
}
