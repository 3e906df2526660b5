// Corrections that are on their way to the documents. Their tags are marked meanwhile, since that can take minutes.

const changes = new Set();

const documentKey = (address) => (address ? JSON.stringify([address.index, address.id, address.routing ?? null]) : "");

function fate({ tagger, tag, address }) {
  for (const change of changes) {
    if (change.tagger !== tagger || (change.document && documentKey(change.document) !== address)) continue;
    if (change.tags ? change.tags.includes(tag) : change.tag !== tag) continue;
    const words = { block: "blocked", merge: `→ ${change.into}`, remove: "removed", replace: "replaced" };
    if (change.action in words) return words[change.action];
  }
  return null;
}

// The attributes of an element that shows a tag.
export function marking(tagger, tag, address) {
  const subject = { tagger, tag, address: documentKey(address) };
  return { "data-subject": JSON.stringify(subject), "data-fate": fate(subject) };
}

// The tags that a document is about to get.
export function arriving(tagger, address) {
  const own = [...changes].filter((one) => one.tagger === tagger && documentKey(one.document) === documentKey(address));
  return own.flatMap((change) => change.tags ?? (change.action === "add" ? [change.tag] : []));
}

export function repaint() {
  for (const element of document.querySelectorAll("[data-subject]")) {
    const words = fate(JSON.parse(element.dataset.subject));
    if (words) element.dataset.fate = words;
    else delete element.dataset.fate;
  }
  dispatchEvent(new Event("pending"));
}

export function expect(some) {
  some.forEach((change) => changes.add(change));
  repaint();
}

// The marks stay on the page until it is drawn again, or repainted.
export const forget = (some) => some.forEach((change) => changes.delete(change));
