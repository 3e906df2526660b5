// A tag as a link that narrows the search: alone, or in a cloud.

import { counted, el, number, writing } from "./dom.js";
import { choice, toggled } from "./state.js";

const CLOUD_TAGS = 32;

// Keywords have the page's own colour. Any other tagger has a second one, so that the two kinds are told apart.
export const tone = (tagger) => ({ "data-tone": tagger === "keywords" ? null : "other" });

export function chip(state, { tagger, tag, count }) {
  const key = choice(tagger, tag);
  const attributes = { href: toggled(state, key), "aria-current": state.tag.includes(key) && "true", ...tone(tagger) };
  return el("a.chip", attributes, el("span.name", writing(tag), tag), count && el("span.count", {}, number(count)));
}

export function cloud(state, tagger, counts) {
  const shown = counts.filter(({ tag }) => !state.tag.includes(choice(tagger, tag))).slice(0, CLOUD_TAGS);
  if (!shown.length) return null;
  // Counts fall off steeply, so size follows their logarithm.
  const [most, least] = [shown[0], shown.at(-1)].map(({ count }) => Math.log(count));
  const words = shown
    .sort((a, b) => a.tag.localeCompare(b.tag))
    .map(({ tag, count }) => {
      const href = toggled(state, choice(tagger, tag));
      const word = el("a", { href, title: counted(count, "document"), ...writing(tag) }, tag);
      word.style.setProperty("--weight", most > least ? (Math.log(count) - least) / (most - least) : 0.2);
      return word;
    });
  return el("div.cloud", tone(tagger), words);
}
