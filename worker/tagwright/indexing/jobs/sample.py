"""A bounded random sample of an index's documents, with the tags that people gave them."""

import contextlib
import json
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from tagwright.batching import batches
from tagwright.engine.indices import check_named
from tagwright.engine.reads import Query, all_of, count
from tagwright.engine.rest import Engine, EngineError, quoted
from tagwright.engine.source import lenient
from tagwright.errors import TagwrightError
from tagwright.indexing.curate.corrections import Place
from tagwright.indexing.curate.curation import Curation
from tagwright.indexing.jobs.corrected_labels import CorrectedLabels
from tagwright.tagging.documents import CONVENTIONAL, FIELD, DocumentError
from tagwright.tagging.examples import MAX_SAMPLE_CHARS, Example, ExampleReader, Sample, size

if TYPE_CHECKING:
    from tagwright.tagging.categories.review.present_model import PresentModel

FIRST_PAGE = 20
PAGE_BYTES = 8 << 20
PAGE_DOCUMENTS = 1000
# Where the engine cannot select the labelled documents, this many are read for each one that is wanted.
SCANNED_FOR_EACH = 20
# So many of the other documents are searched for an empty list of labels, for each one that has labels.
NEGATIVES_FOR_EACH = 3

Hit = dict[str, Any]


def parse_query(text: str | None) -> Query | None:
    """JSON, with or without the `query` key around it, or else a query string such as `year:>2020`."""
    if not text or not text.strip():
        return None
    if not text.lstrip().startswith("{"):
        return {"query_string": {"query": text}}
    try:
        query: Query = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise TagwrightError(f"--query is not valid JSON: {error}.") from None
    return dict(query["query"]) if query.keys() == {"query"} and isinstance(query["query"], dict) else query


def index_sample(
    engine: Engine,
    target: str,
    reader: ExampleReader,
    most: int,
    query: str | None = None,
    tagger: str = "categories",
    progress: Callable[[str, int, int], None] = lambda step, done, total: None,
    present: "PresentModel | None" = None,
) -> Sample:
    """Documents whose `tagger` tags people have corrected come first, then those with labels of their own.

    Our own tags are never even fetched. `present` is the classifier whose tags were corrected, if there is one.
    """
    check_named(target)
    wanted = all_of(parse_query(query), reader.pipeline.query)
    total = count(engine, target, wanted)
    if query and not total:
        raise TagwrightError(f"No document in {target} matches the query {query}.")
    answers = CorrectedLabels(
        Curation(engine, target).corrections() if reader.labels or reader.negatives else [], tagger
    )
    queries = [all_of(wanted, {"ids": {"values": part}}) for part in batches(answers.ids, 10_000)]
    # `exists` finds nothing in a field that is nested or not indexed, though the source holds it. Nor does it find [].
    exists = {"exists": {"field": reader.labels}}
    if labelled := count(engine, target, all_of(wanted, exists)) if reader.labels else 0:
        queries.append(all_of(wanted, exists))
        rest = all_of(wanted, {"bool": {"must_not": exists}})
        rest_read = most if reader.unlabelled else reader.negatives * max(1000, NEGATIVES_FOR_EACH * labelled)
        total = total if reader.unlabelled else labelled
    else:
        rest, rest_read = wanted, most * SCANNED_FOR_EACH
    fields = [*reader.fields, *reader.tag_fields]
    if not reader.pipeline.fields:
        fields += [spelled for name in CONVENTIONAL for spelled in (name.title(), name.upper())]

    examples: dict[Place, Example] = {}
    sample, chars, unusable, has_own = Sample([]), 0, [], False
    with contextlib.ExitStack() as scrolls:

        def hits(one: Query) -> Iterator[Hit]:
            return _shuffled(engine, target, answers.corrections.marking_scopes(one), fields, scrolls)

        first = islice(chain.from_iterable(map(hits, queries)), most * SCANNED_FOR_EACH)
        for hit in chain(first, islice(hits(rest), rest_read)):
            if (place := Place(hit["_index"], hit["_id"], hit.get("_routing"))) in examples:
                continue
            try:
                example = reader.example(hit["_id"], hit.get("_source", {}))
            except DocumentError as error:
                unusable.append(f"{hit['_id']}: {error}")
                continue
            example.index, example.routing, has_own = place.index, place.routing, has_own or bool(example.labels)
            answers.correct(example, place, hit.get("matched_queries", ()), reader.negatives, present)
            if example.answered or reader.unlabelled:
                examples[place] = example
                chars += size(example)
                progress("Reading", len(examples), min(most, total))
            if len(examples) >= most or chars > MAX_SAMPLE_CHARS:
                break
    full = len(examples) >= most or chars > MAX_SAMPLE_CHARS
    # Corrections must not hide that the field of labels has a wrong name.
    if not reader.labels or has_own or labelled:
        # The order of a scroll depends on sequence numbers, which tagging changes. The model should not.
        sample.examples = sorted(examples.values(), key=lambda one: (one.index, one.id, one.routing or ""))
    if reader.negatives:
        sample.warnings += answers.keep_single(sample.examples, present)
    if unusable:
        sample.warnings.append(f"{len(unusable):,} documents were left out, such as {unusable[0]}")
    if total > len(examples) and full:
        sample.warnings.append(f"A random {len(examples):,} of {total:,} documents were used.")
    try:
        return reader.checked(sample, target)
    except TagwrightError:
        # The message lists the fields that there are, and so far only those that were asked for have been seen.
        ours = [FIELD, reader.pipeline.output]
        reply = _request(engine, f"/{quoted(target)}/_search", {"size": 20, "_source": {"excludes": ours}})
        reader.first = [hit.get("_source", {}) for hit in reply["hits"]["hits"]]
        return reader.checked(sample, target)


def _shuffled(
    engine: Engine, target: str, query: Query, fields: list[str], scrolls: contextlib.ExitStack
) -> Iterator[Hit]:
    """Matching documents in a seeded random order. The scroll is released when `scrolls` closes."""
    shuffle = {"query": query, "random_score": {"seed": 0, "field": "_seq_no"}, "boost_mode": "replace"}
    body = {"query": {"function_score": shuffle}, "_source": fields}
    # A scroll's page size is fixed, so a few documents show first how many fit in a reply.
    path = f"/{quoted(target)}/_search"
    probe = engine.raw("POST", path, body | {"size": FIRST_PAGE, "track_total_hits": False})
    page = max(1, min(PAGE_DOCUMENTS, PAGE_BYTES * FIRST_PAGE // len(probe)))
    reply = _request(engine, path, body | {"size": page}, scroll="2m", allow_partial_search_results=False)

    def release() -> None:
        with contextlib.suppress(EngineError):  # It expires by itself.
            engine.request("DELETE", "/_search/scroll", {"scroll_id": [reply["_scroll_id"]]})

    if "_scroll_id" in reply:
        scrolls.callback(release)
    while hits := reply["hits"]["hits"]:
        yield from hits
        reply = _request(engine, "/_search/scroll", {"scroll": "2m", "scroll_id": reply["_scroll_id"]})


def _request(engine: Engine, path: str, body: dict[str, Any], **params: Any) -> Any:
    reply = lenient(engine.raw("POST", path, body, **params))
    if reply["timed_out"] or reply["_shards"]["failed"]:
        raise EngineError("The engine answered a search only in part. Try again when all shards are up.", 503)
    return reply
