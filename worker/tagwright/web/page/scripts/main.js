// Chooses the view that the address names, and draws it again whenever the address changes.

import { askForToken, get, hasToken, keepToken } from "./api.js";
import { documentView } from "./document.js";
import { el, failure, fill, heading, notice, opensElsewhere, refocus } from "./dom.js";
import { correctionsView } from "./editing/corrections.js";
import { reviewView } from "./editing/review.js";
import { catchUp } from "./editing/saving.js";
import { tidyView } from "./editing/tidy.js";
import { playgroundView } from "./playground.js";
import { searchView } from "./search.js";
import { current, go, link, redraw, selection } from "./state.js";
import { statusView } from "./status.js";

// Each makes { element, show(state, signal) }, and may have arrived(previous) to place the keyboard at a new address.
// A view is made once, and so keeps what was typed into it.
const VIEWS = {
  search: searchView,
  document: documentView,
  playground: playgroundView,
  status: statusView,
  tidy: tidyView,
  review: reviewView,
  corrections: correctionsView,
};

const main = document.getElementById("view");
const made = {};
let about, drawing, drawnAddress, drawnState;

function offered() {
  if (!about.index) return ["playground"];
  const editing = ["tidy", ...(about.classifiers.length ? ["review"] : []), "corrections"];
  return ["search", ...(about.curate ? editing : []), "playground", "status"];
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
  const input = el("input", { type: "password", autocomplete: "off", "aria-label": "Token" });
  const onsubmit = (event) => {
    event.preventDefault();
    const usable = /^[!-~]+$/.test(input.value.trim());
    if (usable) keepToken(input.value.trim());
    if (usable) redraw();
    else fill(main.querySelector("p"), "A token has only Latin letters, digits and signs, and no spaces.");
  };
  if (!hasToken()) askForToken();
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
    if (!about) {
      about = await get("about", {}, signal);
      // The marks are a courtesy, and the view reports any trouble with the server.
      if (about.curate) catchUp().catch(() => {});
    }
    const known = offered().includes(state.view) || (state.view === "document" && about.index);
    const name = known ? state.view : offered()[0];
    drawHeader(state, name);
    const view = (made[name] ??= VIEWS[name](about));
    await view.show(state, signal);
    if (!view.element.isConnected) fill(main, view.element);
    if (hadKeyboard && document.activeElement === document.body) refocus();
    if (drawnAddress !== location.search) {
      scrollTo(0, history.state?.scroll ?? 0);
      view.arrived?.(drawnState);
      const focused = document.activeElement;
      if (focused !== main && focused.matches(":focus-visible")) focused.scrollIntoView({ block: "nearest" });
    }
    [drawnAddress, drawnState] = [location.search, state];
  } catch (error) {
    if (signal.aborted) return;
    if (error.status === 401) tokenForm();
    else fill(main, failure(error, redraw));
  }
  main.setAttribute("aria-busy", "false");
}

addEventListener("click", (event) => {
  const anchor = event.target.closest("a");
  const href = anchor?.getAttribute("href");
  if (!href?.startsWith("?") || event.defaultPrevented || opensElsewhere(event)) return;
  event.preventDefault();
  go(href, { returning: "returning" in anchor.dataset });
});
addEventListener("popstate", draw);
addEventListener("redraw", draw);
history.scrollRestoration = "manual";
draw();
