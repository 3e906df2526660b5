// A tag as a link that narrows the search: alone, or in a cloud.

import { counted, el, number, writing } from "./dom.js";
import { marking } from "./editing/pending.js";
import { kindOf, levels, spelled } from "./spelling.js";
import { choice, stepping } from "./state.js";

const CLOUD_TAGS = 32;

// Keywords have the page's own colour. Any other tagger has a second one, so that the two kinds are told apart.
export const tone = (tagger) => ({ "data-tone": kindOf(tagger) === "keywords" ? null : "other" });

// A tag's name, which is struck out while a correction of it is on its way. `address` is the document that has it.
export function tagName(tagger, tag, { address, text = spelled(tagger, tag) } = {}) {
  return el("span.name", { ...writing(tag), ...marking(tagger, tag, address) }, text);
}

// Without the broad tags that a narrow one's path already shows.
export function narrowest(tagger, tags) {
  const paths = tags.map((tag) => levels(tagger, tag));
  const leads = (path) => paths.some((other) => other.length > path.length && path.every((at, n) => at === other[n]));
  return tags.filter((_, at) => !leads(paths[at]));
}

export function chip(state, { tagger, tag, count }, address) {
  const key = choice(tagger, tag);
  const attributes = {
    ...stepping(state, "toggle", key),
    "data-key": `chip ${address?.id} ${key}`,
    "aria-current": state.tag.includes(key) && "true",
    ...tone(tagger),
  };
  return el("a.chip", attributes, tagName(tagger, tag, { address }), count && el("span.count", {}, number(count)));
}

export function cloud(state, tagger, counts) {
  const shown = counts.filter(({ tag }) => !state.tag.includes(choice(tagger, tag))).slice(0, CLOUD_TAGS);
  if (!shown.length) return null;
  // Counts fall off steeply, so size follows their logarithm.
  const [most, least] = [shown[0], shown.at(-1)].map(({ count }) => Math.log(count));
  const words = shown
    .sort((a, b) => a.tag.localeCompare(b.tag))
    .map(({ tag, count }) => {
      const attributes = { ...stepping(state, "toggle", choice(tagger, tag)), title: counted(count, "document") };
      const word = el("a", attributes, tagName(tagger, tag));
      word.style.setProperty("--weight", most > least ? (Math.log(count) - least) / (most - least) : 0.2);
      return word;
    });
  return el("div.cloud", tone(tagger), words);
}
