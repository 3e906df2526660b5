"""Reviewing a classifier's tags one document at a time, and retraining it on the reviews."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from tagwright.errors import TagwrightError
from tagwright.indexing.curate.corrections import REVIEWS, place_of
from tagwright.indexing.curate.curation import Curation
from tagwright.indexing.curate.typed_tags import model_labels
from tagwright.tagging.documents import listed
from tagwright.tagging.method import Tag
from tagwright.web.editing.retrainer import Retrainer, Retraining
from tagwright.web.hits import Address
from tagwright.web.problems import router
from tagwright.web.served_index import ServedIndex

TaggerName = Annotated[str, Query(max_length=64)]


class Labels(BaseModel):
    labels: list[str] = Field(description="The model's, as corrections have renamed them, and those declared new.")
    many: bool = Field(description="Whether a document can have several.")
    reviewed: int = Field(description="How many documents have been confirmed or replaced.")


class Queue(BaseModel):
    documents: list[Address] = Field(description="Those that would teach the model most come first.")


class Classifier(BaseModel):
    tagger: str = Field("categories", max_length=64)


class Adoption(BaseModel):
    retag: bool = Field(
        False, strict=True, description="Have the job's feed tag every document again, and not only new ones."
    )


def review_routes(served: ServedIndex) -> APIRouter:
    routes = router()
    retrainer = Retrainer(served)

    def checked(tagger: str) -> str:
        if tagger not in (names := served.classifiers()):
            raise TagwrightError(f"{tagger!r:.80} is no classifier of this job. Choose from: {listed(names)}.")
        return tagger

    @routes.get("/labels")
    def labels(tagger: TaggerName = "categories") -> Labels:
        """The categories that a reviewer chooses from."""
        known = served.known
        fixed = model_labels(served.engine, known.job, checked(tagger)) if known.job else None
        made = [one for one in Curation(served.engine, served.target).corrections() if one.tagger == tagger]
        given = [name for one in made for name in ([one.tag] if one.kind == "add" else one.tags)]
        tags = [Tag(name, 1.0) for name in dict.fromkeys([*(fixed.labels if fixed else ()), *given])]
        return Labels(
            labels=[tag.name for tag in known.correct({tagger: tags})[tagger]],
            many=fixed.many if fixed else True,
            reviewed=len({place_of(one) for one in made if one.kind in REVIEWS}),
        )

    @routes.get("/review")
    def review(tagger: TaggerName = "categories", size: Annotated[int, Query(ge=1, le=100)] = 25) -> Queue:
        """Documents to review next."""
        from tagwright.indexing.jobs.review_queue import to_review

        found = to_review(served.engine, served.target, checked(tagger), size)
        return Queue(documents=[Address(index=one.index, id=one.id, routing=one.routing) for one in found])

    @routes.post("/retraining", status_code=202)
    def retrain(classifier: Classifier) -> Retraining:
        """Starts to train a new model on the reviews. The job keeps its present one."""
        retrainer.start(checked(classifier.tagger))
        return retrainer.now

    @routes.get("/retraining")
    async def retraining() -> Retraining:
        """How training stands, and at its end the scores of the present model and the new one."""
        return retrainer.now

    @routes.post("/retraining/apply")
    def apply_model(adoption: Adoption) -> Retraining:
        """Gives the job the new model."""
        retrainer.apply(adoption.retag)
        return retrainer.now

    return routes
