// The search view: the box, the selection, facets on one side, related tags and the cloud on the other.

import { get } from "./api.js";
import { completing } from "./completion.js";
import { counted, el, failure, fill, icon, keyed, notice, opensElsewhere } from "./dom.js";
import { facet } from "./facet.js";
import { hitKey, results } from "./results.js";
import { kindOf, spelled, topicsFirst } from "./spelling.js";
import { after, choice, current, go, link, redraw, selection, stepping, taggerOf, tagOf } from "./state.js";
import { chip, cloud, tagName, tone } from "./tags.js";

// Facets are shorter where there are many, so that the next one is in sight.
const FEW_FACETS = 2;
const SHORT_FACET = 8;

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
    go(after({ ...current(), q: "" }, "require", choice(tagger, tag)));
  };
  const onsubmit = (event) => {
    event.preventDefault();
    go(link({ ...selection(current()), q: input.value.trim() }));
  };
  input.addEventListener("input", (event) => !input.value && current().q && onsubmit(event));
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
        ...stepping(state, "drop", key),
        "aria-current": !not && "true",
        "aria-label": `${not ? "Stop excluding" : "Stop requiring"} ${spelled(taggerOf(key), tagOf(key))}`,
        ...tone(taggerOf(key)),
      },
      not && el("span.count", {}, "not"),
      tagName(taggerOf(key), tagOf(key)),
      icon("close"),
    );
  const wanted = [...new Set(state.tag.map(taggerOf))].flatMap((tagger) =>
    state.tag
      .filter((key) => taggerOf(key) === tagger)
      .map((key, at) => [at > 0 && state.any.includes(tagger) && el("span.quiet", {}, "or"), removable(key, false)]),
  );
  const chips = [...wanted, ...state.not.map((key) => removable(key, true))];
  return [chips, chips.length > 0 && el("a.more", { href: "?" }, "Clear all")];
}

// A click on a tag goes on from the address and the box as they are now, which may be ahead of what is drawn.
function takeSteps(element, input) {
  let stepped = false;
  const onclick = (event) => {
    const { step, choice: key } = event.target.closest("[data-step]")?.dataset ?? {};
    // The second click of a double click would land on whatever has moved under the pointer.
    const doubled = stepped && event.detail > 1;
    stepped = doubled || Boolean(step);
    if (!stepped || opensElsewhere(event)) return;
    event.preventDefault();
    event.stopPropagation();
    if (doubled) return;
    go(after({ ...current(), q: input.value.trim() }, step, key));
    for (const toggle of element.querySelectorAll(".toggle"))
      toggle.ariaCurrent = current().tag.includes(toggle.dataset.choice) ? "true" : null;
  };
  element.addEventListener("click", onclick, { capture: true });
  return element;
}

const panel = (title, content) => content && el("section", { "aria-label": title }, el("h2.label", {}, title), content);

export function searchView(about) {
  const box = searchBox();
  const total = el("h1.total", { "aria-live": "polite", tabindex: -1, "data-home": true });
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
  let shownAddress;

  function drawFacets(state, counts) {
    // Taggers are not known in advance: the first tags may be written while the page is open.
    const names = topicsFirst(Object.keys(counts));
    const short = (name) => (names.length > FEW_FACETS || kindOf(name) === "topics" ? SHORT_FACET : undefined);
    if (names.join() !== [...facets.keys()].join()) {
      facets.clear();
      names.forEach((name) => facets.set(name, facet(name, about, short(name))));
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
    if (shownAddress !== location.search || !box.input.isConnected) box.input.value = state.q;
    shownAddress = location.search;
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
    const taggers = Object.keys(reply.facets);
    const cloudTagger = taggers.find((name) => kindOf(name) === "keywords") ?? taggers[0];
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

  function arrived(previous) {
    const turned = previous && link(selection(previous)) === link(selection(current())) && !previous.view;
    if (previous?.view === "document") keyed(found, hitKey(previous))?.focus();
    else if (turned) found.querySelector("h3 a")?.focus({ preventScroll: true });
  }

  const summary = el("div.summary", {}, total, opener, chosen);
  const element = el("div.search", {}, box.element, summary, sidebar, found, discover);
  return { show, arrived, element: takeSteps(element, box.input) };
}
