"""The inference of the value scale, and the conversion to log values."""

import numpy as np
import pandas as pd
import pytest

from netmark_loaders.errors import InputError
from netmark_loaders.expression import read_cohort

SHAPE = (150, 12)


@pytest.fixture
def read_values(human_genes):
    def read_values(rows, ids=None, **options):
        ids = ids or [f"SIM{index:03}" for index in range(len(rows))]
        frame = pd.DataFrame(rows, ids, dtype=float)
        frame.columns = [f"s{index:02}" for index in frame.columns]
        return read_cohort(frame, human_genes, **options).values

    return read_values


@pytest.fixture
def log_values():
    rng = np.random.default_rng(0)
    return (rng.uniform(3, 12, (SHAPE[0], 1)) + rng.normal(0, 0.5, SHAPE)).astype(np.float32)


@pytest.fixture
def counts(log_values):
    """Counts in which the second half of the samples has twice the depth."""
    return np.round(2.0**log_values * np.repeat([1, 2], 6)).astype(np.float64)


def test_linear_values_are_logged_once(read_values):
    linear = [[-3, 1023.5], [2.5, 255.5]]
    logged = read_values(linear)
    np.testing.assert_allclose(logged, [[-2, 10], [1.81, 8]], atol=0.01)
    assert read_values(logged).tolist() == logged.tolist()
    assert read_values(linear, values="log").tolist() == linear


def test_counts_are_filtered_and_normalized(read_values):
    counts = [[50, 200], [500, 2000], [5, 20], [4e6, 4e6], [1, 2]]
    expected = np.log2(np.array([[100, 100], [1000, 1000], [10, 10], [8e6, 2e6]]) + 1)
    np.testing.assert_allclose(read_values(counts), expected, rtol=1e-6)


@pytest.mark.parametrize("fraction", [0.001, 0.5])
def test_estimated_counts_are_normalized(fraction, counts, read_values):
    estimates = counts + 0.01 * (np.random.default_rng(1).random(SHAPE) < fraction)
    estimates[0, 0] += 0.01
    np.testing.assert_allclose(read_values(estimates), read_values(counts), atol=0.01)


@pytest.mark.parametrize("decimal_count", [2, 4, 6])
@pytest.mark.parametrize("scale", [None, "counts", "log-counts"])
def test_log_counts_are_normalized(decimal_count, scale, counts, read_values):
    log_counts = np.log2(counts + 1).round(decimal_count)
    np.testing.assert_allclose(
        read_values(log_counts, values=scale), read_values(counts), atol=0.02
    )


def test_shallow_counts_are_not_log_values(counts, read_values):
    shallow = np.minimum(counts // 200, 30)
    assert read_values(shallow).tolist() == read_values(shallow, values="counts").tolist()


@pytest.mark.parametrize("offset", [-8, 0, 22])
@pytest.mark.parametrize("decimal_count", [1, 2, 3, 5])
def test_log_values_are_unchanged(offset, decimal_count, log_values, read_values):
    values = (log_values + offset).round(decimal_count)
    assert read_values(values).tolist() == values.tolist()


def test_centered_values_are_unchanged(counts, read_values):
    centered = (counts - counts.mean(axis=1, keepdims=True)).astype(np.float32)
    assert read_values(centered).tolist() == centered.tolist()


@pytest.mark.parametrize(("marker", "offset"), [(-999, 0), (-100, -8), (9999, 0), (0, 15)])
def test_marker_among_log_values_is_missing(marker, offset, log_values, read_values):
    expected = log_values + offset
    expected[:20, 0] = np.nan
    values = np.nan_to_num(expected, nan=marker)
    np.testing.assert_array_equal(read_values(values), expected)
    np.testing.assert_array_equal(read_values(values, values="log", missing_value=np.nan), values)


def test_zero_is_missing_among_intensities_only(counts, read_values):
    counts[0, 0] = 0
    assert read_values(counts)[0, 0] == 0
    expected = np.log2(counts * 1e5 + 1)
    expected[0, 0] = np.nan
    np.testing.assert_allclose(read_values(counts * 1e5), expected, rtol=1e-6)


def test_linear_ratios_require_values(read_values):
    log_ratios = np.random.default_rng(0).normal(0, 0.7, SHAPE)
    with pytest.raises(InputError, match="`values='ratios'`"):
        read_values(2**log_ratios)
    np.testing.assert_allclose(read_values(2**log_ratios, values="ratios"), log_ratios, atol=1e-6)


def test_count_rows_are_summed_before_log(counts, read_values):
    ids = [f"SIM{index:03}" for index in range(len(counts))]
    split = np.vstack([counts[:1] - 3, counts[1:], np.full((1, SHAPE[1]), 3)])
    assert read_values(split, [*ids, ids[0]]).tolist() == read_values(counts).tolist()


@pytest.mark.parametrize(("scale", "expected"), [("linear", [2, 3]), ("log", [3, 7])])
def test_zero_row_does_not_halve_gene(scale, expected, read_values):
    assert read_values([[3, 7], [0, 0]], ["CD99", "CD99"], values=scale).tolist() == [expected]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[5.5, 6.1]] * 99 + [[5, 300.5]], "`values='log'`"),
        ([[5.5, 600]] * 100, "'s00' appear to be on a log scale"),
        ([[5, 600]] * 100, "'s00' appear to be on a log scale"),
        ([[0, 600]], "'s00' have only zeros"),
    ],
)
def test_ambiguous_scale_is_rejected(rows, cause, read_values):
    with pytest.raises(InputError, match=cause):
        read_values(rows)
