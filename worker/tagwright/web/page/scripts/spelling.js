// What the server's answers have told us about facets, and about how their tags are usually written.

const usual = new Map();
const facets = new Map();

export function learn({ spellings = {}, taggers = {} }) {
  for (const [tagger, tags] of Object.entries(spellings))
    for (const [tag, spelling] of Object.entries(tags)) usual.set(`${tagger}:${tag}`, spelling);
  if (!Array.isArray(taggers)) for (const [tagger, info] of Object.entries(taggers)) facets.set(tagger, info);
}

export const kindOf = (tagger) => facets.get(tagger)?.kind ?? tagger;
export const separatorOf = (tagger) => facets.get(tagger)?.separator ?? "";
export const topicsFirst = (names) => names.toSorted((a, b) => (kindOf(b) === "topics") - (kindOf(a) === "topics"));

// The levels of a tag, broadest first. A tag that is no path has one.
export function levels(tagger, tag) {
  const separator = separatorOf(tagger);
  return separator ? tag.split(separator) : [tag];
}

export const spelled = (tagger, tag) => levels(tagger, usual.get(`${tagger}:${tag}`) ?? tag).join(" › ");
