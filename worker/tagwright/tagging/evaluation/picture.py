"""The report's picture of one document's phrases in clusters."""

from collections.abc import Sequence
from html import escape
from typing import Any

from tagwright.errors import TagwrightError
from tagwright.tagging.config.settings import MethodSettings
from tagwright.tagging.evaluation.charts import Point
from tagwright.tagging.evaluation.entrants import Entrant
from tagwright.tagging.evaluation.report import cluster_section, sample_rows
from tagwright.tagging.evaluation.trial import Result
from tagwright.tagging.examples import Example

# Fewer show no clusters, and more cannot be labelled.
GOOD_NUMBER_OF_PHRASES = 35


def cluster_picture(entrants: Sequence[Entrant], examples: Sequence[Example], results: Sequence[Result]) -> str:
    """Of one of the documents that the report shows. The rest of the report does not depend on the vectors."""
    if not any(entrant.settings.kind == "keywords" for entrant in entrants):
        return ""
    compared = [entrant.settings for entrant in entrants if entrant.settings.method == "cluster"]
    try:
        method: Any = (compared[0] if compared else MethodSettings.model_validate("cluster").prepared()).build()
    except TagwrightError as error:
        return f"<p>The picture of phrase clusters is left out. {escape(str(error))}</p>"
    pictures = [(examples[row], method.picture(examples[row].text)) for row in sample_rows(results)]
    example, picture = min(pictures, key=lambda pair: abs(len(pair[1].phrases) - GOOD_NUMBER_OF_PHRASES))
    centres = {cluster: place for place, cluster in enumerate(picture.clusters) if picture.keywords[place]}
    rows = zip(picture.points, picture.phrases, picture.clusters, picture.keywords, strict=True)
    points = [
        Point(x, y, phrase, cluster, is_keyword, centres.get(cluster)) for (x, y), phrase, cluster, is_keyword in rows
    ]
    return cluster_section(example, points) if points else ""
