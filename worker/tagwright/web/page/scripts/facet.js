// One tagger's commonest tags with their counts. Each can be required or excluded, and the rest found by prefix.

import { get, latest } from "./api.js";
import { curateButton } from "./curation.js";
import { el, fill, heading, icon, number, writing } from "./dom.js";
import { choice, selection, toggled, withChoice } from "./state.js";
import { tone } from "./tags.js";

const FOLDED = 12;

export function facet(tagger, about) {
  const list = el("div");
  const finder = el("input", {
    type: "search",
    maxlength: 200,
    placeholder: "Find a tag",
    "aria-label": `Find in ${tagger}`,
  });
  let state, commonest;
  let unfolded = false;

  function row({ tag, count }) {
    const key = choice(tagger, tag);
    const chosen = state.tag.includes(key);
    const toggle = el(
      "a.toggle",
      { href: toggled(state, key), "aria-current": chosen && "true", "data-key": key, title: tag },
      el("span.box"),
      el("span.name", writing(tag), tag),
      el("span.count", {}, number(count)),
    );
    const label = `Exclude ${tag}`;
    const exclude = el(
      "a.tool",
      { href: withChoice(state, key, "not"), "aria-label": label, title: label },
      icon("exclude"),
    );
    return el("li", {}, toggle, el("span.tools", {}, exclude, about.curate && curateButton(tagger, tag)));
  }

  function drawCommonest() {
    const onclick = () => {
      unfolded = !unfolded;
      drawCommonest();
    };
    const more = el("button.more", { onclick, "data-key": "more" }, unfolded ? "Show fewer" : "Show more");
    if (!commonest.length) fill(list, el("p.quiet", {}, "None in these documents."));
    else
      fill(
        list,
        el("ul", {}, commonest.slice(0, unfolded ? undefined : FOLDED).map(row)),
        commonest.length > FOLDED && more,
      );
  }

  const find = latest(async (signal, prefix) => {
    try {
      const { tags } = await get("complete", { ...selection(state), tagger, prefix, size: 20 }, signal);
      fill(list, tags.length ? el("ul", {}, tags.map(row)) : el("p.quiet", {}, `No tag here begins with “${prefix}”.`));
    } catch (error) {
      if (!signal.aborted) fill(list, el("p.problem", { role: "alert" }, error.message));
    }
  });

  finder.addEventListener("input", () => {
    find.cancel();
    if (finder.value.trim()) find(finder.value.trimStart());
    else drawCommonest();
  });

  return {
    element: el(
      "section.facet",
      { "aria-label": heading(tagger), ...tone(tagger) },
      el("h2.label", {}, heading(tagger)),
      finder,
      list,
    ),
    show(newState, counts) {
      [state, commonest] = [newState, counts];
      finder.value = "";
      find.cancel();
      drawCommonest();
    },
  };
}
