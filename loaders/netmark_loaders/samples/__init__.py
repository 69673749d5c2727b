"""Sample tables, and their join to the samples of a matrix."""

lazy from netmark_loaders.samples.patients import is_patient_column

__all__ = ["is_patient_column"]
