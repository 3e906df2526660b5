"""What each column of the results means, as the report explains it."""

KEYWORDS = {
    "P@k": "Precision: of a document's first k tags, those that people gave too. A short list gains nothing.",
    "R@k": "Recall: of people's tags, those that are among the first k.",
    "F1@k": "The harmonic mean of the two. Each is averaged over documents, and phrases match after stemming.",
}
CATEGORIES = {
    "precision": "Of all labels given, those that are right.",
    "recall": "Of all of people's labels, those that were given.",
    "F1": "The harmonic mean of precision and recall.",
    "macro F1": "The mean of each label's own F1, so that a rare label counts as much as a common one.",
    "accuracy": "Documents whose first label is a right one, or that rightly get none.",
    "exact": "Documents whose whole set of labels is right.",
    "AUC": "The chance that a document with a label scores higher for it than one without. Guessing gives 50.",
}
CLICKS = {
    "subject F1": "For each of people's 50 commonest tags, how well the documents of the nearest of our 100 commonest "
    "match theirs. Names do not matter.",
    "click F1": "For each of people's 50 commonest tags, how well the documents of our tag of that name match theirs.",
    "sidebar F1": "The same for our own 50 commonest tags. Vague ones lower it, and so does having fewer than 50.",
    "NMI": "Normalised mutual information: how much a document's first tag tells of people's first.",
}
HEALTH = {
    "coverage": "Documents that have a tag.",
    "top 100": "Documents that have one of the 100 commonest tags.",
    "tags each": "The mean number of tags on a document.",
    "distinct": "The number of different tags.",
    "used once": "Of the different tags, those that are on one document alone. It falls as the sample grows.",
    "dead ends": "Of all tags given, those that no other document has: clicks that lead nowhere.",
}
