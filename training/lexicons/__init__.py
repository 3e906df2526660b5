"""The ways to build a lexicon. A profile names one as its `builder`."""
