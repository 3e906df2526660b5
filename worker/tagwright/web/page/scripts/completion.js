// Offers tags under a text box, as the WAI-ARIA combobox pattern describes.

import { get, latest } from "./api.js";
import { el, fill, number, writing } from "./dom.js";
import { spelled } from "./spelling.js";

let boxes = 0;

// `parameters()` narrows what is offered. `pick(tagger, tag)` is called with the one chosen.
export function completing(input, parameters, pick) {
  const list = el("ul.completions", { id: `completions-${++boxes}`, role: "listbox", "aria-label": "Tags" });
  let offers = [];
  let active = -1;

  function offer(found, position = -1) {
    [offers, active] = [found, position];
    const mixed = offers.some(({ tagger }) => tagger !== offers[0].tagger);
    const options = offers.map(({ tagger, tag, count }, at) => {
      // On mousedown, because a click would come after the box has lost the keyboard and closed the list.
      const onmousedown = (event) => choose(event, at);
      const attributes = {
        id: `${list.id}-${at}`,
        role: "option",
        "aria-selected": String(at === active),
        onmousedown,
      };
      return el(
        "li",
        attributes,
        el("span.name", writing(tag), spelled(tagger, tag)),
        el("span.count", {}, mixed && `${tagger} · `, number(count)),
      );
    });
    fill(list, options).hidden = !offers.length;
    input.setAttribute("aria-expanded", String(offers.length > 0));
    if (active < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", options[active].id);
  }

  const ask = latest(async (signal, prefix) => {
    // Completion is a convenience: if it fails, what was typed still works.
    const reply = await get("complete", { ...parameters(), prefix, size: 7 }, signal).catch(() => null);
    if (!signal.aborted) offer(reply?.tags ?? []);
  });

  function close() {
    ask.cancel();
    offer([]);
  }

  function choose(event, at) {
    event.preventDefault();
    const { tagger, tag } = offers[at];
    close();
    pick(tagger, tag);
  }

  input.addEventListener("input", () => {
    if (!input.value.trim()) return close();
    offer(offers);
    ask(input.value.trimStart());
  });
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    // While an input method composes Chinese, Enter and the arrows are its own.
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && offers.length) {
      event.preventDefault();
      offer(offers, ((active + 1 + step + offers.length + 1) % (offers.length + 1)) - 1);
    } else if (event.key === "Enter" && active >= 0) {
      choose(event, active);
    } else if (event.key === "Enter" || event.key === "Escape") {
      if (event.key === "Escape" && offers.length) event.preventDefault();
      close();
    }
  });
  input.setAttribute("role", "combobox");
  input.setAttribute("autocomplete", "off");
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);
  offer([]);
  return el("div.completing", {}, input, list);
}
