"""Expression matrices, with their platforms and value scales."""

lazy from netmark_loaders.expression.cohorts import read_cohort
lazy from netmark_loaders.expression.gene_values import MAX_MISSING_FRACTION

__all__ = ["MAX_MISSING_FRACTION", "read_cohort"]
