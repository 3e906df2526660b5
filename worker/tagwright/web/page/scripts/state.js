// What the page shows is a function of its address, so links, reloading and Back need no code of their own.

import { queryString } from "./api.js";

export function current() {
  const address = new URLSearchParams(location.search);
  return {
    view: address.get("view"),
    q: address.get("q") ?? "",
    tag: address.getAll("tag"),
    not: address.getAll("not"),
    any: address.getAll("any"),
    page: Math.max(1, parseInt(address.get("page"), 10) || 1),
    index: address.get("index"),
    id: address.get("id"),
    routing: address.get("routing"),
    tagger: address.get("tagger"),
  };
}

export const selection = ({ q, tag, not, any }) => ({ q, tag, not, any });
export const link = (state) => `?${queryString({ ...state, page: state.page > 1 ? state.page : null })}`;

export const choice = (tagger, tag) => `${tagger}:${tag}`;
export const taggerOf = (key) => key.slice(0, key.indexOf(":"));
export const tagOf = (key) => key.slice(key.indexOf(":") + 1);

const without = (keys, key) => keys.filter((other) => other !== key);

// Each gives the selection after one step. `key` is a tag, or for `any` and `all` a tagger.
const STEPS = {
  drop: (now, key) => ({ ...now, tag: without(now.tag, key), not: without(now.not, key) }),
  require: (now, key) => ({ ...STEPS.drop(now, key), tag: [...without(now.tag, key), key] }),
  exclude: (now, key) => ({ ...STEPS.drop(now, key), not: [...without(now.not, key), key] }),
  toggle: (now, key) => STEPS[now.tag.includes(key) ? "drop" : "require"](now, key),
  any: (now, key) => ({ ...now, any: [...without(now.any, key), key] }),
  all: (now, key) => ({ ...now, any: without(now.any, key) }),
};

export const after = (state, step, key) => link(STEPS[step](selection(state), key));

// The attributes of a link that takes a step. A click takes it from the address of that moment, and not from `href`.
export const stepping = (state, step, key) => ({
  href: after(state, step, key),
  "data-step": step,
  "data-choice": key,
  "data-key": `${step} ${key}`,
});

const scrolled = new Map();

// With `returning`, the page is scrolled to where that address was left.
export function go(address, { returning = false } = {}) {
  const { search } = new URL(address, location);
  if (search !== location.search) {
    scrolled.set(location.search, scrollY);
    history.replaceState({ scroll: scrollY }, "");
    history.pushState({ scroll: (returning && scrolled.get(search)) || 0 }, "", address);
  }
  redraw();
}

export const redraw = () => dispatchEvent(new Event("redraw"));
