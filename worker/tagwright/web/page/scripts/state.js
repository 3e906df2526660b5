// What the page shows is a function of its address, so links, reloading and Back need no code of their own.

import { queryString } from "./api.js";

export function current() {
  const address = new URLSearchParams(location.search);
  return {
    view: address.get("view"),
    q: address.get("q") ?? "",
    tag: address.getAll("tag"),
    not: address.getAll("not"),
    page: Math.max(1, parseInt(address.get("page"), 10) || 1),
    index: address.get("index"),
    id: address.get("id"),
    routing: address.get("routing"),
  };
}

export const selection = ({ q, tag, not }) => ({ q, tag, not });
export const link = (state) => `?${queryString({ ...state, page: state.page > 1 ? state.page : null })}`;

export const choice = (tagger, tag) => `${tagger}:${tag}`;
export const tagOf = (key) => key.slice(key.indexOf(":") + 1);

// The search with `key` moved to the list `side` ("tag" or "not"), or taken out of both.
export function withChoice(state, key, side) {
  const others = (keys) => keys.filter((other) => other !== key);
  const next = { q: state.q, tag: others(state.tag), not: others(state.not) };
  next[side]?.push(key);
  return link(next);
}

export const toggled = (state, key) => withChoice(state, key, state.tag.includes(key) ? null : "tag");

export function go(address) {
  if (new URL(address, location).search !== location.search) {
    history.replaceState({ scroll: scrollY }, "");
    history.pushState({ scroll: 0 }, "", address);
  }
  redraw();
}

export const redraw = () => dispatchEvent(new Event("redraw"));
