// One document at a time: confirm its categories or replace them, with one key.

import { get } from "../api.js";
import { article } from "../document.js";
import { counted, el, failure, fill, heading, notice, score, writing } from "../dom.js";
import { spelled } from "../spelling.js";
import { link } from "../state.js";
import { tone } from "../tags.js";
import { retrainingPanel } from "./retraining.js";
import { correct, undo, undone } from "./saving.js";

const KEYS = "123456789abcdefghijklmnopqrstuvwxyz";

// Enter is to confirm, and not to repeat the link or button that was clicked last.
const freeEnter = () => document.getElementById("view").focus({ preventScroll: true });

const sameAddress = (a, b) => a.index === b.index && a.id === b.id && a.routing === b.routing;

function desk(tagger) {
  const [text, choices, tally] = [el("div"), el("div.review-labels"), el("p.quiet", { "aria-live": "polite" })];
  const verdict = el("h3.verdict", { "aria-live": "polite" });
  const finder = el("input", { type: "search", "aria-label": "Find a category", placeholder: "Find a category ( / )" });
  const retraining = retrainingPanel(tagger);
  // What has been dealt with, the latest last. A skipped document has no correction.
  const behind = [];
  let [queue, shown, chosen, set, busy] = [[], null, [], null, false];

  let reviewedBefore;

  const given = () => shown.tags[tagger].map(({ tag }) => tag);
  const offered = () => set.labels.filter((label) => label.toLowerCase().includes(finder.value.trim().toLowerCase()));

  // Keys that come before the next document is on the screen are not meant for it.
  async function exclusively(work) {
    if (busy) return;
    busy = true;
    element.setAttribute("aria-busy", "true");
    try {
      await work();
    } catch (error) {
      shown = null;
      fill(
        text,
        failure(error, () => exclusively(advance)),
      );
    }
    busy = false;
    element.setAttribute("aria-busy", "false");
  }

  async function advance(next = null) {
    shown = next;
    if (!queue.length) {
      set = await get("labels", { tagger });
      reviewedBefore ??= set.reviewed;
      const { documents } = await get("review", { tagger, size: Math.min(100, 25 + behind.length) });
      queue = documents.filter((address) => !behind.some((done) => sameAddress(done.address, address)));
    }
    while (queue.length && !shown) {
      shown = await get("document", queue[0]).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
      if (!shown) queue.shift();
    }
    chosen = shown ? given() : [];
    finder.value = "";
    fill(text, shown ? article(shown) : notice("Nothing is left to review", "Retrain, or come back later."));
    drawChoices();
    scrollTo(0, 0);
  }

  const decide = (tags) =>
    exclusively(async () => {
      if (!shown) return;
      const same = tags?.length === given().length && tags.every((tag) => given().includes(tag));
      const correction =
        tags && (await correct({ action: same ? "confirm" : "replace", tagger, tags, document: queue[0] }));
      if (tags && !correction) return;
      behind.push({ address: queue.shift(), correction, shown });
      await advance();
    });

  const goBack = () =>
    exclusively(async () => {
      const last = behind.at(-1);
      if (!last || (last.correction && !(await undo([last.correction])))) return;
      queue.unshift(behind.pop().address);
      // As it was before the review: the index may not show the undoing yet.
      await advance(last.shown);
    });

  function pick(label) {
    if (!set.many) return decide([label]);
    chosen = chosen.includes(label) ? chosen.filter((other) => other !== label) : [...chosen, label];
    drawChoices();
  }

  const keyed = (name, key, attributes, ...content) => el(name, attributes, el("kbd", {}, key), content);

  function drawChoices() {
    const option = (label) => {
      const found = shown?.tags[tagger].find(({ tag }) => tag === label);
      const attributes = { "aria-pressed": String(chosen.includes(label)), "data-key": `label ${label}` };
      return keyed(
        "button",
        KEYS[set.labels.indexOf(label)],
        { onclick: (event) => event.detail > 1 || pick(label), ...attributes },
        el("span.name", writing(label), spelled(tagger, label)),
        found && score(found.score),
      );
    };
    finder.hidden = set.labels.length <= 12;
    fill(choices, offered().slice(0, 100).map(option));
    const names = chosen.map((label) => spelled(tagger, label));
    fill(verdict, shown && (names.join(", ") || "No category"));
    drawTally();
  }

  function drawTally() {
    const reviewed =
      reviewedBefore + behind.filter(({ correction }) => correction && !undone.has(correction.id)).length;
    fill(tally, `${counted(reviewed, "document")} reviewed.`, set.many && " Choose all that fit, then confirm.");
  }

  const commands = new Map([
    ["Enter", ["↵", "Confirm", () => decide(chosen)]],
    ["0", ["0", "None of these", () => decide([])]],
    ["ArrowRight", ["→", "Skip", () => decide(null)]],
    ["ArrowLeft", ["←", "Back", goBack]],
  ]);

  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!element.isConnected || !set || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    let act;
    if (target === finder) {
      const [first] = offered();
      if (key === "Enter" && first && !event.isComposing) act = () => (finder.blur(), pick(first));
    } else if (!target.closest("input, dialog") && !(key === "Enter" && target.matches("a, button"))) {
      const label = key.length === 1 && set.labels[KEYS.indexOf(key.toLowerCase())];
      act = key === "/" ? () => finder.focus() : label ? () => pick(label) : commands.get(key)?.[2];
    }
    if (act) event.preventDefault();
    act?.();
  });
  finder.addEventListener("input", drawChoices);
  addEventListener("pending", () => set && drawTally());

  const buttons = [...commands.values()].map(([key, name, act], at) =>
    keyed(at ? "button.button" : "button.button.primary", key, { onclick: (event) => event.detail > 1 || act() }, name),
  );
  const panel = el(
    "section.card",
    { "aria-label": heading(tagger), ...tone(tagger) },
    el("h2.label", {}, heading(tagger)),
    verdict,
    el("div.review-commands", {}, buttons),
    finder,
    choices,
    tally,
  );
  const onclick = (event) => event.detail > 0 && event.target.closest("button") && freeEnter();
  const element = el("div.document.review", { onclick }, text, el("aside", {}, panel, retraining.element));
  fill(text, el("p.quiet.working", {}, "Choosing the documents that would teach the most…"));
  exclusively(advance);
  return element;
}

export function reviewView(about) {
  const desks = new Map();
  const element = el("div.wide.reviewing");

  function show(state) {
    const tagger = about.classifiers.includes(state.tagger) ? state.tagger : about.classifiers[0];
    if (!desks.has(tagger)) desks.set(tagger, desk(tagger));
    if (element.contains(desks.get(tagger))) return;
    const tab = (name) =>
      el("a.chip", { href: link({ view: "review", tagger: name }), "aria-current": name === tagger && "true" }, name);
    fill(element, about.classifiers.length > 1 && el("div.chips", {}, about.classifiers.map(tab)), desks.get(tagger));
  }

  return { element, show, arrived: freeEnter };
}
