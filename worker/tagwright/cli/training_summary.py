"""What `tagwright train` prints about a model."""

from typing import Any

from tagwright.cli.terminal import print_table, printable

LABELS_SHOWN = 30
MEASURES = ("precision", "recall", "f1")


def print_summary(summary: dict[str, Any]) -> None:
    labels = summary.get("labels")
    if not isinstance(labels, list):
        figures = {
            key: value for key, value in summary.items() if isinstance(value, int | float) and key != "documents"
        }
        for key, value in figures.items():
            print(f"{key.replace('_', ' ')}: {round(value, 3):,}")
        return
    rows = [
        [row["label"], f"{row['examples']:,}", *(_percent(row.get(key)) for key in MEASURES), f"{row['threshold']:.2f}"]
        for row in labels[:LABELS_SHOWN]
    ]
    if len(labels) > LABELS_SHOWN:
        rows.append([f"({len(labels) - LABELS_SHOWN:,} more in model.json)", "", "", "", "", ""])
    rows.append(["(all)", f"{summary['documents']:,}", *(_percent(summary.get(key)) for key in MEASURES), ""])
    print_table(["label", "examples", "precision", "recall", "F1", "threshold"], rows)
    if held_out := summary.get("held_out"):
        how = "Cross-validated on {:,}" if summary.get("cross_validated") else "Measured on {:,} held-out"
        print(f"\n{how.format(held_out)} documents.")
    if negatives := summary.get("negative_examples"):
        print(f'{negatives:,} documents with an empty list of labels taught "none of these".')
    if teacher := summary.get("teacher"):
        own = (
            f" People labelled {people:,}, and theirs count for more."
            if (people := summary["labelled_by_people"])
            else ""
        )
        print(printable(f"The teacher, {teacher}, labelled {summary['labelled_by_teacher']:,} documents.{own}"))
        print("These figures are agreement with the teacher, not accuracy.")
    if compared := summary.get("comparison"):
        print(f"\nOn the same {compared['reviewed']:,} reviewed documents:")
        models = {"the job's present model": compared["before"], "the new model, cross-validated": compared["after"]}
        rows = [[name, *(_percent(scores[key]) for key in MEASURES)] for name, scores in models.items()]
        print_table(["", "precision", "recall", "F1"], rows)
        print()


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"
