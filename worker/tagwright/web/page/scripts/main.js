// Chooses the view that the address names, and draws it again whenever the address changes.

import { get, hasToken, keepToken } from "./api.js";
import { correctionsView } from "./corrections.js";
import { documentView } from "./document.js";
import { el, failure, fill, heading, notice } from "./dom.js";
import { playgroundView } from "./playground.js";
import { searchView } from "./search.js";
import { current, go, link, redraw, selection } from "./state.js";
import { statusView } from "./status.js";

// Each makes { element, show(state, signal) }. A view is made once, and so keeps what was typed into it.
const VIEWS = {
  search: searchView,
  document: documentView,
  playground: playgroundView,
  status: statusView,
  corrections: correctionsView,
};

const main = document.getElementById("view");
const made = {};
let about, drawing, drawnAddress;

function offered() {
  if (!about.index) return ["playground"];
  return ["search", "playground", "status", ...(about.curate ? ["corrections"] : [])];
}

function drawHeader(state, name) {
  const indexName = document.getElementById("index-name");
  indexName.hidden = !about.index;
  indexName.textContent = about.index;
  const tabs = offered().map((view) => {
    const href = link({ view: view === "search" ? null : view, ...selection(state) });
    const here = view === (name === "document" ? "search" : name);
    return el("a", { href, "aria-current": here && "page", "data-key": view }, heading(view));
  });
  fill(document.getElementById("views"), tabs);
  document.title = [name === "search" ? state.q : heading(name), about.index, "Tagwright"].filter(Boolean).join(" · ");
}

function tokenForm() {
  const input = el("input", {
    type: "password",
    autocomplete: "off",
    "aria-label": "Token",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(input.value.trim());
    redraw();
  };
  const explanation = hasToken() ? "That token was refused." : "Enter the one that it was started with.";
  const form = el("form.inline-form", { onsubmit }, input, el("button.button.primary", {}, "Continue"));
  fill(main, notice("This server needs a token", explanation, form));
  input.focus();
}

async function draw() {
  drawing?.abort();
  const { signal } = (drawing = new AbortController());
  const state = current();
  const hadKeyboard = document.activeElement !== document.body;
  main.setAttribute("aria-busy", "true");
  try {
    about ??= await get("about", {}, signal);
    const known = offered().includes(state.view) || (state.view === "document" && about.index);
    const name = known ? state.view : offered()[0];
    drawHeader(state, name);
    const view = (made[name] ??= VIEWS[name](about));
    await view.show(state, signal);
    if (!view.element.isConnected) fill(main, view.element);
    if (hadKeyboard && document.activeElement === document.body) main.focus({ preventScroll: true });
    if (drawnAddress !== location.search) scrollTo(0, history.state?.scroll ?? 0);
    drawnAddress = location.search;
  } catch (error) {
    if (signal.aborted) return;
    if (error.status === 401) tokenForm();
    else fill(main, failure(error, redraw));
  }
  main.setAttribute("aria-busy", "false");
}

addEventListener("click", (event) => {
  const href = event.target.closest("a")?.getAttribute("href");
  if (!href?.startsWith("?") || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(href);
});
addEventListener("popstate", draw);
addEventListener("redraw", draw);
history.scrollRestoration = "manual";
draw();
