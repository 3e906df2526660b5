"""What the page has to know of each facet: its kind, whether it is a tree, and how its tags are usually written."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress

from pydantic import BaseModel, Field

from tagwright.engine.search import Searcher
from tagwright.errors import TagwrightError
from tagwright.indexing.curate.typed_tags import kind_of, separator_of
from tagwright.indexing.jobs.records import Job
from tagwright.indexing.write.stored import read_tags

SAMPLE = 500
# A heading or a sentence's start gives any word capitals, so a spelling has to be that of nearly all documents.
AGREEING_DOCUMENTS = 3
AGREEING_SHARE = 0.9
# Capitals inside a word, as in NASA or iPhone, are better evidence.
INNER_CAPITALS_SHARE = 0.6

# By tagger and tag.
Spellings = dict[str, dict[str, str]]


class FacetInfo(BaseModel):
    kind: str = Field(description="keywords, categories, topics or entities.")
    separator: str = Field(description="What separates the levels of a tag. Empty where tags are no paths.")


class Spelled(BaseModel):
    spellings: Spellings = Field(description="By tagger, the usual spelling of this answer's tags, where it differs.")


def facet_info(job: Job | None, tagger: str) -> FacetInfo:
    """Without a job, or with one whose method is not installed here, the tagger's name has to tell."""
    with suppress(TagwrightError):
        if job:
            return FacetInfo(kind=kind_of(job, tagger), separator=separator_of(job, tagger))
    kind = tagger if tagger in ("keywords", "topics") else "categories"
    return FacetInfo(kind=kind, separator="/" * (kind == "topics"))


def sampled_spellings(searcher: Searcher) -> Spellings:
    """From the spellings that some documents keep beside their tags."""
    votes: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for hit in searcher.tagged_sample(SAMPLE):
        with suppress(TagwrightError):
            for tagger, tags in read_tags(hit.source, searcher.output).items():
                # A headline in capitals says nothing about its words.
                shouts = any(tag.spelling.isupper() and " " in tag.spelling for tag in tags)
                for tag in () if shouts else tags:
                    # The text may have had the plural.
                    if (written := tag.spelling[: len(tag.name)]).lower() == tag.name:
                        votes[tagger, tag.name][written] += 1
    spellings: Spellings = defaultdict(dict)
    for (tagger, name), counts in votes.items():
        [(usual, documents)] = counts.most_common(1)
        inner = any(word[1:] != word[1:].lower() for word in usual.split())
        least, share = (2, INNER_CAPITALS_SHARE) if inner else (AGREEING_DOCUMENTS, AGREEING_SHARE)
        agreed = documents >= max(least, share * counts.total())
        if agreed and usual != name and not (" " in name and usual == name.capitalize()):
            spellings[tagger][name] = usual
    return dict(spellings)


def spellings_among(known: Spellings, tags: Iterable[tuple[str, str]]) -> Spellings:
    found: Spellings = defaultdict(dict)
    for tagger, tag in tags:
        if (usual := known.get(tagger, {}).get(tag, tag)) != tag:
            found[tagger][tag] = usual
    return dict(found)
