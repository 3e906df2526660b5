"""Topics: groups of alike documents that `learn` finds and names, and the model that assigns new ones."""
