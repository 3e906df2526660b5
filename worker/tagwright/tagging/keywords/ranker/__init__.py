"""The learned ranker behind `auto`: evidence, features, priors, a small network, and the choice of tags."""
