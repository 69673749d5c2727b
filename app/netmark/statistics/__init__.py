"""Inference on arrays: permutation tests, cross-validation, reproducibility and enrichment."""
