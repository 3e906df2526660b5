// How far tagging has come, how far behind it is, and which documents failed. It keeps itself up to date.

import { get } from "./api.js";
import { counted, el, failure, fill, notice, number } from "./dom.js";
import { link, redraw } from "./state.js";

const REFRESH_MS = 3000;

const command = (words) => el("code", {}, `tagwright ${words}`);

function progress({ documents, pending, following, job, summary }) {
  const done = Math.max(0, documents - pending);
  return el(
    "section.card.progress",
    {},
    el(
      "header",
      {},
      el("h2", {}, summary),
      el("span.quiet", {}, `${number(done)} of ${counted(documents, "document")} done`),
    ),
    el("progress", { value: documents ? done / documents : 1, "aria-label": "Documents done" }),
    el(
      "p.quiet",
      {},
      following
        ? "New and edited documents are being followed."
        : ["Nothing is following this index. ", command(`run ${job}`), " tags new documents as they come."],
    ),
  );
}

function figures({ tagged, without_tags, pending, failed, skipped, lag, rate, following }) {
  const values = {
    Tagged: number(tagged),
    "No tags found": number(without_tags),
    Pending: number(pending),
    "Failed or skipped": number(failed + skipped),
    Lag: lag == null ? "–" : `${number(lag)} s`,
    "Per second": following ? number(Math.round(rate)) : "–",
  };
  const cards = Object.entries(values).map(([name, value]) =>
    el("div.card", {}, el("dt.label", {}, name), el("dd", {}, value)),
  );
  return el("dl.figures", {}, cards);
}

function warnings({ indices, outdated, corrections_pending, notices, job }) {
  const messages = [
    ...indices.filter(({ paused }) => paused).map(({ paused }) => `Paused: ${paused}`),
    outdated && ["Older tags come from an earlier pipeline. ", command(`backfill ${job}`), " tags them again."],
    corrections_pending && "Some corrections have not reached the documents yet.",
    ...notices,
  ];
  return messages.filter(Boolean).map((message) => el("p.warning", {}, message));
}

function failedDocuments({ failures, failed, skipped, job }) {
  if (!failures.length) return el("p.quiet", {}, "None.");
  const rows = failures.map(({ index, id, kind, reason }) => {
    const name = el(
      "a",
      { href: link({ view: "document", index, id }), "data-key": `${index} ${id}` },
      `${index} / ${id}`,
    );
    return el(
      "li",
      {},
      el("div", {}, el("h3", {}, name), el("p.quiet", {}, reason)),
      el("span.chip.excluded", {}, kind),
    );
  });
  const more = failed + skipped > rows.length ? `These are the first ${rows.length}. ` : "";
  return [el("ul.card.rows", {}, rows), el("p.quiet", {}, more, command(`retry ${job}`), " tries them again.")];
}

function report(status) {
  if (!status.job)
    return notice("This index has no job", ["Run ", command(`run ${status.target}`), " to tag it and follow it."]);
  return [
    progress(status),
    warnings(status),
    figures(status),
    el("h2", {}, "Failed documents"),
    failedDocuments(status),
  ];
}

export function statusView() {
  const element = el("div.narrow");

  async function show(_, signal) {
    let content;
    try {
      content = report(await get("status", {}, signal));
    } catch (error) {
      if (signal.aborted || error.status === 401) throw error;
      content = [failure(error, redraw), el("p.quiet", {}, "This page keeps trying by itself.")];
    }
    fill(element, el("h1", {}, "Status"), content);
    const again = () => {
      if (signal.aborted) return;
      // Not while the tab is hidden, nor while someone is selecting text to copy.
      if (document.hidden || !getSelection().isCollapsed) setTimeout(again, REFRESH_MS);
      else show(null, signal).catch(() => signal.aborted || redraw());
    };
    setTimeout(again, REFRESH_MS);
  }

  return { element, show };
}
