// Paste a text and see what each installed method makes of it, side by side.

import { call } from "./api.js";
import { el, fill, heading, notice, score, writing } from "./dom.js";
import { tone } from "./tags.js";

const EXAMPLES = {
  English: [
    "Heat pumps in cold climates",
    "Air-source heat pumps move heat instead of making it, so they use far less electricity than resistance heating. " +
      "Older models lost capacity below freezing, and many homes kept a gas furnace as a backup. Variable-speed " +
      "compressors and new refrigerants now let a heat pump work at minus 25 degrees. In cold climates the " +
      "remaining obstacles are installation cost, poor insulation and the winter peak on the power grid.",
  ],
  中文: [
    "动力电池的回收利用",
    "随着电动汽车的普及，大量动力电池即将退役。容量下降的动力电池可以先用于储能电站，实现梯次利用；" +
      "无法继续使用的电池则通过湿法冶金回收锂、钴、镍等金属。完善的回收体系既能减少环境污染，也能降低正极材料的生产成本。",
  ],
};

export function playgroundView(about) {
  const title = el("input", { placeholder: "Title (optional)", "aria-label": "Title", dir: "auto" });
  const text = el("textarea", {
    placeholder: "Paste a text in any language",
    "aria-label": "Text",
    rows: 10,
    dir: "auto",
  });
  const cards = el(
    "div.comparison",
    { "aria-live": "polite" },
    notice("Nothing to compare yet", "Paste a text, or try an example."),
  );
  const boxes = about.methods.map(({ name, light }) => el("input", { type: "checkbox", value: name, checked: light }));
  let running;

  function spotlight(name) {
    for (const row of cards.querySelectorAll("li")) row.classList.toggle("lit", row.dataset.tag === name);
  }

  function tagList(tagger, tags) {
    const rows = tags.map((tag) =>
      el(
        "li",
        { "data-tag": tag.tag, onmouseenter: () => spotlight(tag.tag), onmouseleave: () => spotlight(null) },
        el("span.name", writing(tag.tag), tag.tag),
        score(tag.score),
      ),
    );
    return rows.length ? el("ol.scored", tone(tagger), rows) : el("p.quiet", {}, "No tags for this text.");
  }

  // One request for each method, so that a slow one holds up only its own card.
  function card(method, signal) {
    const name = method ?? (about.index ? `Pipeline of ${about.index}` : "This server’s pipeline");
    const { description, light = true } = about.methods.find((one) => one.name === method) ?? {};
    const waiting = light ? "Tagging…" : "Tagging… The first use downloads a model, which can take minutes.";
    const content = el("div", {}, el("p.quiet.working", {}, waiting));
    const body = { title: title.value, text: text.value, method };
    call("POST", "playground", { body, signal }).then(
      ({ tags }) => {
        const taggers = Object.entries(tags);
        fill(
          content,
          taggers.map(([tagger, found]) => [
            taggers.length > 1 && el("h3.label", {}, heading(tagger)),
            tagList(tagger, found),
          ]),
        );
      },
      (error) => fill(content, el("p.problem", {}, error.message)),
    );
    return el(
      "section.card",
      { "aria-label": name },
      el("h2", {}, name),
      description && el("p.quiet", {}, description),
      content,
    );
  }

  function compare(event) {
    event.preventDefault();
    if (!text.value.trim()) return fill(cards, notice("There is no text yet", "Paste one, or try an example."));
    running?.abort();
    running = new AbortController();
    const methods = boxes.filter((box) => box.checked).map((box) => box.value);
    fill(
      cards,
      [null, ...methods].map((method) => card(method, running.signal)),
    );
    cards.firstChild.scrollIntoView({ block: "nearest" });
  }

  const examples = Object.entries(EXAMPLES).map(([language, example]) => {
    const onclick = (event) => {
      [title.value, text.value] = example;
      compare(event);
    };
    return el("button.more", { type: "button", onclick, ...writing(language) }, language);
  });
  const choices = about.methods.map(({ name, description }, at) =>
    el("label.check", {}, boxes[at], el("span", {}, el("b", {}, name), " ", el("span.quiet", {}, description))),
  );
  const heavy = about.methods.filter(({ light }) => !light).map(({ name }) => name);
  const form = el(
    "form.card.playground",
    { onsubmit: compare },
    title,
    text,
    el("div.actions", {}, el("button.button.primary", {}, "Compare"), el("span.quiet", {}, "Examples:"), examples),
    el("fieldset", {}, el("legend.label", {}, "Methods"), choices),
    heavy.length > 0 && el("p.quiet", {}, `These may download a model on first use: ${heavy.join(", ")}.`),
  );
  const lead = el("p.lead", {}, "See which tags each method gives a text. Nothing is stored.");
  return { element: el("div.wide", {}, el("h1", {}, "Playground"), lead, el("div.bench", {}, form, cards)), show() {} };
}
