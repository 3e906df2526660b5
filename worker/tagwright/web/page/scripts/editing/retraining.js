// Retrain a classifier on the reviews, see its scores beside the present model's, and apply it.

import { call, get } from "../api.js";
import { counted, el, fill } from "../dom.js";
import { link } from "../state.js";

const POLL_MS = 700;
const MEASURES = {
  precision: ["Precision", "Of the categories given, the share that was right"],
  recall: ["Recall", "Of the right categories, the share that was given"],
  f1: ["F1", "Both in one figure"],
};

function scores({ reviewed, before, after }) {
  const percent = (value) => `${(100 * value).toFixed(1)}%`;
  const rows = Object.entries(MEASURES).map(([key, [name, title]]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row", title }, name),
      el("td", {}, percent(before[key])),
      el(after[key] < before[key] ? "td.worse" : "td", {}, percent(after[key])),
    ),
  );
  const head = el("tr", {}, el("td"), ...["Before", "After"].map((name) => el("th", { scope: "col" }, name)));
  return [
    el("table.scores", {}, head, rows),
    el("p.quiet", {}, `On the ${counted(reviewed, "document")} reviewed. The new model’s scores are cross-validated.`),
  ];
}

export function retrainingPanel(tagger) {
  const content = el("div", { "aria-live": "polite" });
  const retag = el("input", { type: "checkbox" });
  const button = (name, text, path, body) =>
    el(name, { onclick: () => follow(call("POST", path, { body: body() })), "data-key": `retraining ${text}` }, text);
  let timer;

  function draw({ state, tagger: trained, step, comparison, warnings }) {
    const own = trained === tagger;
    const worse = comparison?.after.f1 < comparison?.before.f1;
    const again = button("button.button", "Retrain", "retraining", () => ({ tagger }));
    const views = {
      none: () => [el("p.quiet", {}, "Train on the reviews so far. Nothing changes until you apply the model."), again],
      training: () => el("p.quiet.working", {}, `${step ?? "Training"}…`),
      failed: () => [el("p.problem", {}, step), again],
      trained: () => [
        comparison && scores(comparison),
        warnings.map((warning) => el("p.quiet", {}, warning)),
        el("label.check", {}, retag, "Also tag all existing documents again"),
        el(
          "div.inline-form",
          {},
          button(worse ? "button.button" : "button.button.primary", "Apply", "retraining/apply", () => ({
            retag: retag.checked,
          })),
          again,
        ),
      ],
      applied: () => [
        el("p", {}, "The job has the new model. ", el("a", { href: link({ view: "status" }) }, "See the status")),
        again,
      ],
    };
    fill(content, views[own || state === "training" ? state : "none"]());
  }

  async function follow(request) {
    clearTimeout(timer);
    const poll = () => follow(get("retraining"));
    try {
      const now = await request;
      draw(now);
      if (now.state === "training") timer = setTimeout(poll, POLL_MS);
    } catch (error) {
      fill(content, el("p.problem", {}, error.message), el("button.button", { onclick: poll }, "Go back"));
    }
  }

  follow(get("retraining"));
  return { element: el("section.card.retraining", { "aria-label": "Model" }, el("h2.label", {}, "Model"), content) };
}
