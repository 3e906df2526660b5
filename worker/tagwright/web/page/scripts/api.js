// Calls to the server. Paths are relative, so the page also works under a reverse proxy's prefix.

import { learn } from "./spelling.js";

const TOKEN = "tagwright-token";

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;
export const keepToken = (token) => sessionStorage.setItem(TOKEN, token);

// The token is kept only while a tab is open, so a new tab asks the others for it.
const tabs = new BroadcastChannel(`${TOKEN} ${location.pathname}`);
export const askForToken = () => tabs.postMessage(null);
tabs.onmessage = ({ data: token }) => {
  if (token === null && hasToken()) tabs.postMessage(sessionStorage.getItem(TOKEN));
  if (token !== null && !hasToken()) {
    keepToken(token);
    dispatchEvent(new Event("redraw"));
  }
};

export function queryString(parameters) {
  const pairs = Object.entries(parameters).flatMap(([key, values]) => [values].flat().map((value) => [key, value]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")).toString();
}

export async function call(method, path, { parameters = {}, body, signal } = {}) {
  const headers = new Headers(body ? { "Content-Type": "application/json" } : {});
  if (hasToken()) headers.set("Authorization", `Bearer ${sessionStorage.getItem(TOKEN)}`);
  let response;
  try {
    const address = `${path}?${queryString(parameters)}`;
    response = await fetch(address, { method, headers, signal, body: body && JSON.stringify(body) });
  } catch {
    signal?.throwIfAborted();
    throw new Error("The Tagwright server does not answer. Is it still running?");
  }
  const reply = await response.json().catch(() => null);
  signal?.throwIfAborted();
  if (response.ok && reply) {
    learn(reply);
    return reply;
  }
  if (response.ok) throw new Error("The Tagwright server’s answer was cut off.");
  const error = new Error(reply?.detail ?? `The server answered with status ${response.status}.`);
  throw Object.assign(error, { status: response.status, details: reply });
}

export const get = (path, parameters, signal) => call("GET", path, { parameters, signal });

// For requests made while someone types: each call waits for a pause, and cancels the one before it.
export function latest(work, pause = 120) {
  let controller;
  const cancel = () => controller?.abort();
  const start = (...values) => {
    cancel();
    const { signal } = (controller = new AbortController());
    setTimeout(() => signal.aborted || work(signal, ...values), pause);
  };
  return Object.assign(start, { cancel });
}
