"""Convert the statistics of a table to z-scores."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

LISTED_GENE_Z = 5.0  # significant after correcting for a whole genome
_MIN_P = 1e-300
_MIN_Z_SPREAD = 0.6  # a t or z statistic has a robust standard deviation of about 1 or more

type Values = NDArray[np.float64]


class ColumnRole(StrEnum):
    """The meaning of a column, in order of preference."""

    P = "p-values"
    STATISTIC = "a test statistic"
    ADJUSTED_P = "adjusted p-values"
    EFFECT = "an effect size"


class ZScores(NamedTuple):
    values: Values
    is_signed: bool
    is_complete: bool  # False if the table was cut to its significant genes
    assumption: str = ""  # a note, if the conversion rests on one


def convert_p_values(p: Values, signs: Values | None, *, is_adjusted: bool) -> ZScores:
    """With `signs`, the p-values are two-sided. Without, each above 0.5 gives a z-score of 0."""
    is_complete = bool(p.max() > 0.5)
    if is_adjusted and is_complete:  # invert the Benjamini-Hochberg adjustment
        p = p * np.sort(p).searchsorted(p, "right") / len(p)
    p = np.maximum(p, _MIN_P)
    if signs is None:
        return ZScores(-ndtri(np.minimum(p, 0.5)), False, is_complete)
    return ZScores(-ndtri(p / 2) * np.sign(signs), True, is_complete)


def convert_statistics(values: Values, *, is_effect: bool) -> ZScores:
    """Use a t or z as it is, and standardize values of another scale by their median magnitude."""
    is_finite = np.isfinite(values)
    limit = np.abs(values[is_finite]).max(initial=1)
    values = values.clip(-limit, limit)
    is_signed = bool(is_effect or (values < 0).any())
    magnitudes = np.abs(values)
    if magnitudes.min() > 0.2 * np.median(magnitudes):
        assumption = "No value is near 0, so the table was read as a list of selected genes."
        return ZScores(LISTED_GENE_Z * np.sign(values), is_signed, False, assumption)
    if not is_signed:
        values = values - np.median(values)
    spread = np.median(np.abs(values[values != 0])) / ndtri(0.75) if values.any() else 1.0
    if is_signed and not is_effect and spread >= _MIN_Z_SPREAD:
        return ZScores(
            values, True, True, "There are no p-values, so the values count as z-scores."
        )
    assumption = (
        "There are no p-values, so the values were scaled to a robust standard deviation of 1 and"
        " count as z-scores. That cannot tell evidence from heavy-tailed noise."
    )
    z_scores = values / spread
    return ZScores(z_scores if is_signed else np.maximum(z_scores, 0), is_signed, True, assumption)
