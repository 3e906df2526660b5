// One tagger's commonest tags with their counts. Each can be required or excluded, and the rest found by prefix.

import { get, latest } from "./api.js";
import { el, fill, heading, icon, number } from "./dom.js";
import { curateButton } from "./editing/curation.js";
import { spelled } from "./spelling.js";
import { choice, selection, stepping, taggerOf } from "./state.js";
import { tagName, tone } from "./tags.js";
import { branch, tree } from "./tree.js";

const FOLDED = 12;

// `folded` is how many tags are shown before "Show more".
export function facet(tagger, about, folded = FOLDED) {
  const list = el("div");
  const combining = el("div.combining", { role: "group", "aria-label": `How tags of ${tagger} combine` });
  const finder = el("input", {
    type: "search",
    maxlength: 200,
    placeholder: "Find a tag",
    "aria-label": `Find in ${tagger}`,
  });
  // By tag, whether someone has opened or closed its branch.
  const opened = new Map();
  let state, commonest, drawnAddress;
  let unfolded = false;

  const isChosen = ({ tag }) => state.tag.includes(choice(tagger, tag));

  function opener(node, open) {
    const onclick = () => {
      opened.set(node.tag, !open);
      drawCommonest();
    };
    const attributes = { "aria-expanded": String(open), "aria-label": `Under ${spelled(tagger, node.tag)}` };
    return el("button.tool.opens", { onclick, "data-key": `open ${node.tag}`, ...attributes }, icon("right"));
  }

  function item(node) {
    const { tag, count, name, children = [] } = node;
    const [key, full] = [choice(tagger, tag), spelled(tagger, tag)];
    const open = children.length > 0 && (opened.get(tag) ?? branch(node).some(isChosen));
    const toggle = el(
      "a.toggle",
      { ...stepping(state, "toggle", key), "aria-current": isChosen(node) && "true", title: full },
      el("span.box"),
      tagName(tagger, tag, { text: name ?? full }),
      el("span.count", {}, number(count)),
    );
    const label = `Exclude ${full}`;
    const exclude = el(
      "a.tool",
      { ...stepping(state, "exclude", key), "aria-label": label, title: label },
      icon("exclude"),
    );
    const tools = el("span.tools", {}, exclude, about.curate && curateButton(tagger, tag));
    return el(
      "li",
      {},
      el("div.row", {}, children.length > 0 && opener(node, open), toggle, tools),
      open && items(children),
    );
  }

  const items = (nodes) => el(nodes.some((node) => node.children?.length) ? "ul.branches" : "ul", {}, nodes.map(item));

  function drawCommonest() {
    const onclick = () => {
      unfolded = !unfolded;
      drawCommonest();
    };
    const roots = tree(tagger, commonest);
    const shown = roots.filter((node, rank) => unfolded || rank < folded || branch(node).some(isChosen));
    const more = el("button.more", { onclick, "data-key": "more" }, unfolded ? "Show fewer" : "Show more");
    if (!roots.length) fill(list, el("p.quiet", {}, "None in these documents."));
    else fill(list, items(shown), roots.length > folded && more);
  }

  // `then` runs once the list shows what the box holds.
  const find = latest(async (signal, then) => {
    const prefix = finder.value.trimStart();
    try {
      const { tags } = await get("complete", { ...selection(state), tagger, prefix, size: 20 }, signal);
      fill(list, tags.length ? items(tags) : el("p.quiet", {}, `No tag here begins with “${prefix}”.`));
      then?.();
    } catch (error) {
      if (!signal.aborted) fill(list, el("p.problem", { role: "alert" }, error.message));
    }
    if (!signal.aborted) finding = false;
  });
  let finding = false;

  function drawList(then) {
    find.cancel();
    finding = finder.value.trim() !== "";
    if (finding) find(then);
    else drawCommonest();
  }

  function onkeydown(event) {
    if (event.isComposing) return;
    const stops = () => [finder, ...list.querySelectorAll(".toggle")];
    const at = stops().indexOf(event.target.closest(".row")?.querySelector(".toggle") ?? event.target);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const picks = event.key === "Enter" && at === 0 && finder.value.trim();
    if (at < 0 || !(step || picks)) return;
    event.preventDefault();
    const act = () => (picks ? stops()[1]?.click() : stops()[at + step]?.focus());
    if (finding) drawList(act);
    else act();
  }

  function drawCombining() {
    const any = state.any.includes(tagger);
    const option = (step, text, title) => {
      const chosen = any === (step === "any");
      return el("a", { ...stepping(state, step, tagger), "aria-current": chosen && "true", title }, text);
    };
    combining.hidden = !any && !state.tag.some((key) => taggerOf(key) === tagger);
    fill(
      combining,
      option("all", "and", "Documents with all the chosen tags"),
      option("any", "or", "Documents with any of the chosen tags"),
    );
  }

  finder.addEventListener("input", () => drawList());

  return {
    element: el(
      "section.facet",
      { "aria-label": heading(tagger), onkeydown, ...tone(tagger) },
      el("header", {}, el("h2.label", {}, heading(tagger)), combining),
      finder,
      list,
    ),
    show(newState, counts) {
      [state, commonest] = [newState, counts];
      if (drawnAddress !== location.search) finder.value = "";
      drawnAddress = location.search;
      drawCombining();
      drawList();
    },
  };
}
