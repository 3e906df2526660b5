// Builds elements. Strings become text nodes and are never parsed, so a document cannot put markup on the page.

export function el(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

// Replaces the children. The keyboard stays on the control with the same data-key. Where that is gone, it goes to the
// control of the same kind that has taken its place. A key's first word is its kind.
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  const key = focused && focused.dataset.key;
  const alike = () => [...element.querySelectorAll(`[data-key^="${CSS.escape(key.split(" ")[0])}"]`)];
  const place = key && focused.matches(":focus-visible") ? alike().indexOf(focused) : -1;
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  if (key) {
    const successor = keyed(element, key) ?? (place >= 0 && (alike()[place] ?? alike().at(-1)));
    if (successor) successor.focus({ preventScroll: true });
  }
  return element;
}

export const keyed = (element, key) => element.querySelector(`[data-key="${CSS.escape(key)}"]`);

const view = document.getElementById("view");
let lastFocused = view;
view.addEventListener("focusin", (event) => (lastFocused = event.target));

// Gives the keyboard back to where it was in the view, after a dialog or a message has had it.
export function refocus() {
  const same = lastFocused.isConnected ? lastFocused : keyed(view, lastFocused.dataset.key ?? "");
  (same ?? view.querySelector("[data-home]") ?? view).focus({ preventScroll: true });
}

const ICONS = {
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM20 20l-4.8-4.8",
  close: "M6 6l12 12M18 6L6 18",
  exclude: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16zM8.5 12h7",
  edit: "M4 20l1-4.5L16 4.5 19.5 8l-11 11zM13.5 7l3.5 3.5",
  back: "M19 12H5M11 6l-6 6 6 6",
  right: "M9 6l6 6-6 6",
  filter: "M4 7h16M7 12h10M10 17h4",
};

export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", ICONS[name]);
  return svg;
}

// Han characters are drawn differently in each language, and a browser picks the font by `lang`.
export function writing(text) {
  const lang = /[\u3040-\u30ff]/.test(text) ? "ja" : /\p{Script=Han}/u.test(text) ? "zh" : null;
  return { lang, dir: "auto" };
}

export const opensElsewhere = (click) => click.ctrlKey || click.metaKey || click.shiftKey || click.altKey;

export const plain = (segments) => segments.map((segment) => segment.text).join("");

export function marked(name, segments) {
  const parts = segments.map(({ text, marks }) =>
    marks.length ? Object.assign(el("mark", {}, text), { marks }) : text,
  );
  return el(name, writing(plain(segments)), parts);
}

export const number = (value) => value.toLocaleString("en");
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const heading = (name) => name[0].toUpperCase() + name.slice(1).replace(/[-_]/g, " ");

export function notice(title, explanation, ...actions) {
  return el("div.notice", {}, el("h2", {}, title), el("p", {}, explanation), actions);
}

export function failure(error, retry) {
  const box = notice("That did not work", error.message, el("button.button", { onclick: retry }, "Try again"));
  box.classList.add("failed");
  box.setAttribute("role", "alert");
  return box;
}

export function score(value) {
  return el("span.score", {}, el("meter", { value, "aria-hidden": "true" }), value.toFixed(2));
}
