"""From a dataset to a fitted model: the search, its features, and the predictor on them."""
