"""`learn`, from a sample's texts to a pipeline folder."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from tagwright.errors import TagwrightError
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.digests import value_digest
from tagwright.tagging.keywords.fitted.keyword_table import Keyword, final_names, write_keywords
from tagwright.tagging.keywords.fitted.reranking import Reranker
from tagwright.tagging.learning import learned_folder as folder
from tagwright.tagging.learning.discovery import Earlier, discover
from tagwright.tagging.learning.edits import Edits
from tagwright.tagging.learning.embedding import embed
from tagwright.tagging.learning.fitting import fit_keywords
from tagwright.tagging.learning.naming import Namer
from tagwright.tagging.learning.reading import batches, read_collection
from tagwright.tagging.learning.sidebar import Sidebar, count_facets
from tagwright.tagging.method import Progress
from tagwright.tagging.model_folder import read_manifest, write_manifest
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.topics.assigning import LEARNED_TABLE
from tagwright.tagging.topics.boilerplate import Boilerplate, repeated_sentences
from tagwright.tagging.topics.neighbours import Vectors
from tagwright.tagging.topics.space import WordSpace
from tagwright.tagging.topics.topic_table import SEPARATOR, Topic, path_of, read_topics, write_topics
from tagwright.tagging.topics.tree import Centres, Tree

FEWEST_DOCUMENTS, MOST_CHARS = 50, 80_000_000
# Boilerplate is looked for, and the sidebar counted, in this many documents of the sample.
_FOR_BOILERPLATE, _FOR_SIDEBAR = 3000, 10_000
# A longer body makes a document a copy whatever its title.
_OWN_BODY_CHARS = 300


class TooFewDocuments(TagwrightError):
    pass


@dataclass(frozen=True)
class LearnOptions:
    topics: int | None = None  # The number of broad topics, where the owner wants to choose it.
    seed: int = 0
    # A sentence encoder's vectors for some texts.
    encode: Callable[[Sequence[Text], Progress], Vectors] | None = None
    # Better names for new topics.
    rename: Callable[[Sequence[Topic], Progress], list[Topic]] | None = None


@dataclass
class Learned:
    """`new` and `vanished` name topics, and are empty for a first run."""

    pipeline: Pipeline
    documents: int
    sidebar: Sidebar
    centres: Centres
    topics: list[Topic]
    keywords: list[Keyword]
    boilerplate: list[str]
    new: list[str]
    vanished: list[str]


def learn(
    texts: Sequence[Text],
    out: Path,
    base: Pipeline | None = None,
    options: LearnOptions | None = None,
    progress: Progress = lambda step, done, total: None,
) -> Learned:
    """Write `out/pipeline.toml`: `base`, with `keywords` and `topics` learned from `texts`.

    Where `out` or else `base` holds an earlier run's work, its topics and its owner's edits are kept.
    """
    options, out = options or LearnOptions(), out.resolve()
    in_folder = folder.earlier_pipeline(out)
    base = base or in_folder or Pipeline.from_dict({})
    folder.check_base(base)
    earlier, seed = in_folder or base, options.seed % 2**32
    texts, digest = _distinct(texts, seed)
    if options.topics and options.topics * 10 > len(texts):
        raise TagwrightError(f"{len(texts):,} documents are too few for {options.topics} topics. Ask for fewer.")
    edits, (asked, earlier_tree) = Edits.of(earlier), _earlier_tree(earlier, options.topics)
    settings = {"sample": digest, "topics": asked, "seed": seed, "encoder": bool(options.encode)}

    found = repeated_sentences(batches(texts[:_FOR_BOILERPLATE], "Finding boilerplate", progress))
    boilerplate = Boilerplate(edits.boilerplate(found))
    collection = read_collection(texts, boilerplate, progress)
    encoded = options.encode(texts, progress) if options.encode else None
    progress("Placing documents", 0, len(texts))
    embedded = embed(collection, encoded, seed)
    space = WordSpace(embedded.words, boilerplate)

    progress("Fitting keywords", 0, len(collection.names))
    traits, phrases, learned_keywords = fit_keywords(collection, embedded, edits.keywords)
    keywords = edits.table(learned_keywords)
    reranker, final = Reranker(space, phrases, keywords), final_names(keywords)

    progress("Finding topics", 0, len(texts))
    blocked = np.array([final.get(name) == "" for name in traits.names], np.bool_)
    namer = Namer(collection, traits, blocked, embedded.language == 0)
    seen = _seen_by(*earlier_tree, texts, progress) if earlier_tree else None
    topics = discover(embedded, namer, lambda row: _heading(texts[row]), options.topics, seed, seen)
    if options.rename:
        topics = topics.renamed(options.rename(topics.fresh, progress))
    tree = Tree(space, topics.centres, topics.edited)

    spellings = {tag: row.spelling for tag, row in keywords.items()}
    sidebar, counts = count_facets(batches(texts[:_FOR_SIDEBAR], "Tagging", progress), tree, reranker, spellings)
    by_id = {topic.id: topic for topic in topics.edited}
    paths = {own: SEPARATOR.join(topic.name for topic in path_of(own, by_id)) for own in by_id}
    table = [topic._replace(documents=0 if topic.into else counts[paths[topic.id]]) for topic in topics.edited]

    summary = {"documents": len(texts), "unassigned": round(sidebar.unassigned / sidebar.documents, 4)}
    with folder.draft_of(out) as draft:
        keywords_model, topics_model = (draft / folder.model_name(tagger) for tagger in folder.TAGGERS)
        keywords_model.mkdir()
        reranker.save(keywords_model, list(learned_keywords.values()))
        _write_lines(keywords_model / folder.BOILERPLATE, [*found, *sorted(edits.removed_sentences - set(found))])
        write_manifest(keywords_model, "fitted", settings, summary)
        topics_model.mkdir()
        tree.save(topics_model, topics.learned)
        write_manifest(topics_model, "topics", settings, summary)
        write_keywords(draft / folder.table_name("keywords"), keywords.values())
        write_topics(draft / folder.table_name("topics"), table)
        _write_lines(draft / folder.BOILERPLATE, boilerplate.sentences)
        folder.write_pipeline(draft, out, base, in_folder)
    pipeline, new = Pipeline.load(out / folder.PIPELINE), [topic.name for topic in topics.fresh] if seen else []
    rows, sentences = list(keywords.values()), list(boilerplate.sentences)
    return Learned(pipeline, len(texts), sidebar, topics.centres, table, rows, sentences, new, topics.vanished)


def _distinct(texts: Sequence[Text], seed: int) -> tuple[list[Text], str]:
    """One of each text, in a random order that does not depend on the one they came in, and a digest of them all."""
    found: dict[str, Text] = {}
    for text in texts:
        words = (text.body if len(text.body) > _OWN_BODY_CHARS else f"{text.title} {text.body}").casefold().split()
        key = hashlib.blake2b(f"{seed} {' '.join(words)}".encode(errors="replace"), digest_size=12).hexdigest()
        if words and (key not in found or (text.title, text.body) < (found[key].title, found[key].body)):
            found[key] = text
    if len(found) < FEWEST_DOCUMENTS:
        raise TooFewDocuments(
            f"`learn` needs at least {FEWEST_DOCUMENTS} different documents with text, and there are {len(found)}. "
            "Tag so few as they are, with `tag` or a plain `backfill`."
        )
    keys = sorted(found)
    sizes = accumulate(len(found[key].title) + len(found[key].body) for key in keys)
    keys = keys[: max(FEWEST_DOCUMENTS, sum(size <= MOST_CHARS for size in sizes))]
    return [found[key] for key in keys], value_digest(keys)[:16]


def _earlier_tree(earlier: Pipeline, asked: int | None) -> tuple[int | None, tuple[Tree, list[Topic]] | None]:
    """The number of topics that was last asked for, and any earlier topics to keep, with their table as learned."""
    if (options := folder.learned_options(earlier, "topics")) is None:
        return asked, None
    tree = Tree.load(options.model, options.table, options.boilerplate)
    learned, before = read_topics(options.model / LEARNED_TABLE), read_manifest(options.model).training
    edited = {topic[:6] for topic in tree.topics} != {topic[:6] for topic in learned}
    if asked not in (None, before["topics"]):
        if edited:
            raise TagwrightError(
                f"--topics {asked} starts the topics anew, which would lose your edits of "
                f"{options.table}. Leave it out, or learn into a new folder."
            )
        return asked, None
    return before["topics"], (tree, learned)


def _seen_by(tree: Tree, learned: list[Topic], texts: Sequence[Text], progress: Progress) -> Earlier:
    parts = batches(texts, "Comparing with the earlier topics", progress)
    vectors = np.concatenate([tree.space.place(batch).vectors for batch in parts])
    return Earlier(tree.centres, learned, list(tree.topics), vectors @ tree.centres.vectors.T)


def _heading(text: Text) -> str:
    """A line that shows a document, cleaned of markup and secrets."""
    [plain] = Batch([Text(text.title[:2000], text.body[:20_000])]).plain
    return " ".join((plain.title.strip() or plain.body).split())[:80]


def _write_lines(path: Path, lines: Sequence[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", errors="replace")
