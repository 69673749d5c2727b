"""Tables of gene scores: differential-expression results, ranked lists, p-values and gene lists."""

lazy from netmark_loaders.scores.reader import read_scores

__all__ = ["read_scores"]
