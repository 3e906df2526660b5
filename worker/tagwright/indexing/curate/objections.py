"""Why a correction is refused: it makes no sense, or it contradicts one that is in force."""

from tagwright.errors import TagwrightError
from tagwright.indexing.curate.corrections import REVIEWS, Corrections, lineage, meaning, place_of, scope_of
from tagwright.indexing.jobs.records import Correction
from tagwright.tagging.documents import MAX_TAG_CHARS, clean


class CorrectionError(TagwrightError):
    """A correction that makes no sense, as opposed to trouble with the engine."""


class Conflict(CorrectionError):
    """`rule` is the block or merge that stands in the way, and `instead` the tag that a merge leads to."""

    def __init__(self, message: str, rule: Correction, instead: str | None = None) -> None:
        super().__init__(message)
        self.rule, self.instead = rule, instead


class UnknownLabel(CorrectionError):
    def __init__(self, label: str, nearest: str) -> None:
        super().__init__(f"There is no category {label!r}. The nearest is {nearest!r}. Use that, or declare it new.")
        self.label, self.nearest = label, nearest


def checked_tag(tag: str) -> str:
    if not tag.strip() or len(tag) > MAX_TAG_CHARS or clean(tag) != tag:
        raise CorrectionError(f"{tag[:40]!r} cannot be a tag. Give 1 to {MAX_TAG_CHARS} characters of text.")
    return tag


def made_before(corrections: Corrections, new: Correction) -> Correction | None:
    """The correction in force that says the same. A second one would outlast the undoing of the first."""
    place = place_of(new)
    earlier = corrections.own(place, new.tagger) if place else corrections.rules_on(new.tagger, new.tag)
    if new.kind in REVIEWS:
        earlier = earlier[-1:]
    return next((one for one in earlier if meaning(one) == meaning(new) and corrections.in_force(one)), None)


def check_consistent(corrections: Corrections, new: Correction) -> None:
    """Raises where the new correction would void a block or merge, or be voided by one."""
    scopes = [scope_of(new.within)]
    if new.kind in ("block", "merge"):
        for rule in corrections.rules_on(new.tagger, new.tag):
            overlaps = rule.within is None or new.within is None or rule.within == new.within
            if overlaps and rule.into != new.into and corrections.in_force(rule):
                raise Conflict(f"{_effect(rule)} Undo that first.", rule)
        if (rules := corrections.route(new.tagger, new.tag, scopes).rules) and rules[0].tag != new.tag:
            raise Conflict(f"{_effect(rules[0])} Undo that first.", rules[0])
    if new.into is not None:
        if new.tag in lineage(new.into, new.separator):
            raise CorrectionError(f"{new.tag!r} cannot be merged into itself. Choose another tag.")
        route = corrections.route(new.tagger, new.into, scopes)
        if any(new.tag in lineage(name, new.separator) for name in route.names):
            message = f"{new.into!r} already leads to {new.tag!r}. Undo that merge first, or choose another tag."
            raise Conflict(message, route.rules[0])
    for name in [new.tag] if new.kind == "add" else [new.into] if new.into else new.tags:
        route = corrections.route(new.tagger, name, scopes)
        if route.end is None:
            raise Conflict(f"{' '.join(map(_effect, route.rules))} Undo that first.", route.rules[-1])
        if route.end != name and new.kind != "confirm":
            message = f"{' '.join(map(_effect, route.rules))} Use {route.end!r}, or undo that first."
            raise Conflict(message, route.rules[0], route.end)


def _effect(rule: Correction) -> str:
    return f"{rule.tag!r} is blocked." if rule.into is None else f"{rule.tag!r} is merged into {rule.into!r}."
