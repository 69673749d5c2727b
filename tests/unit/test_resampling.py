"""Permutations, folds and bootstrap resamples."""

import itertools

import numpy as np
import pytest

from netmark.outcomes.design import Design
from netmark.outcomes.resampling import PermutationScheme, draw_bootstrap_weights, split_samples


def parse_digits(digits):
    return None if digits is None else np.array(list(digits), int)


def create_scheme(labels, groups=None, batches=None):
    return PermutationScheme.from_labels(labels, Design.from_factors(len(labels), groups, batches))


def permute_labels(labels, groups=None, batches=None):
    return labels[create_scheme(labels, groups, batches).draw_permutation(np.random.default_rng(0))]


def test_permutation_keeps_one_label_per_group():
    groups = np.arange(24) // 2
    permuted = permute_labels(groups % 2, groups)
    assert np.array_equal(permuted[::2], permuted[1::2])
    assert permuted.sum() == 12
    assert not np.array_equal(permuted, groups % 2)


def test_permutation_swaps_labels_within_pairs():
    permuted = permute_labels(np.arange(24) % 2, np.arange(24) // 2)
    assert np.array_equal(permuted[::2], 1 - permuted[1::2])
    assert 0 < permuted[::2].sum() < 12


def test_permutation_keeps_class_counts_of_batches():
    batches = np.arange(24) // 12
    labels = (np.arange(24) > 8).astype(int)
    permuted = permute_labels(labels, batches=batches)
    assert np.bincount(batches, permuted).tolist() == [3, 12]
    assert not np.array_equal(permuted, labels)


def list_assignments_by_brute_force(labels, groups, batches):
    """Filter all label vectors by the class counts that a permutation has to preserve."""
    has_pure_groups = all(len(set(labels[groups == group])) == 1 for group in groups)

    def count_classes(candidate):
        if not has_pure_groups:
            return sorted(zip(groups, batches, candidate, strict=True))
        masks = [groups == group for group in np.unique(groups)]
        return sorted((sorted(set(batches[mask])), sorted(set(candidate[mask]))) for mask in masks)

    expected_counts = count_classes(labels)
    candidates = itertools.product(range(labels.max() + 1), repeat=len(labels))
    return [item for item in candidates if count_classes(np.array(item)) == expected_counts]


@pytest.mark.parametrize(
    ("labels", "groups", "batches"),
    [
        pytest.param("00001111", "01234567", "00000000", id="four-against-four"),
        pytest.param("210120", "012345", "000000", id="three-classes"),
        pytest.param("01101000", "01234567", "01010101", id="batches"),
        pytest.param("01010101", "00112233", "00000000", id="pairs"),
        pytest.param("11100101", "00011234", "00000000", id="unequal-groups"),
        pytest.param("00110101", "00112345", "01010011", id="groups-across-batches"),
        pytest.param("01011001", "00001111", "00110001", id="mixed-groups-in-batches"),
    ],
)
def test_enumeration_matches_brute_force(labels, groups, batches):
    labels, groups, batches = map(parse_digits, (labels, groups, batches))
    scheme = create_scheme(labels, groups, batches)
    expected = list_assignments_by_brute_force(labels, groups, batches)
    enumerated = [tuple(labels[indices]) for indices in scheme.enumerate_permutations()]
    assert sorted([tuple(labels), *enumerated]) == expected
    assert scheme.count_assignments() == len(expected)
    rng = np.random.default_rng(0)
    drawn = {tuple(labels[scheme.draw_permutation(rng)]) for _ in range(15 * len(expected))}
    assert drawn == set(expected)


@pytest.mark.parametrize(
    ("labels", "groups", "expected"),
    [
        ("000111", None, 2 / 20),
        ("00111", None, 1 / 10),
        ("01010101", "00112233", 2 / 16),
        ("00001111", "00112233", 2 / 6),
    ],
)
def test_minimum_p_value_of_design(labels, groups, expected):
    scheme = create_scheme(parse_digits(labels), parse_digits(groups))
    assert scheme.count_symmetries() / scheme.count_assignments() == pytest.approx(expected)


def split_groups(groups, fold_count):
    design = Design.from_factors(len(groups), groups)
    return split_samples(groups % 2, design, fold_count, np.random.default_rng(0))


def test_folds_partition_whole_groups():
    groups = np.arange(60) // 3
    splits = split_groups(groups, 5)
    assert sorted(np.concatenate([split.test_indices for split in splits])) == list(range(60))
    for training_indices, test_indices in splits:
        assert set(groups[training_indices]).isdisjoint(groups[test_indices])


def test_fold_count_is_limited_by_smallest_class():
    assert len(split_groups(np.arange(60) // 3, 99)) == 10


def test_bootstrap_resamples_whole_groups_within_classes():
    groups = np.arange(24) // 2
    design = Design.from_factors(24, groups)
    weights = draw_bootstrap_weights(groups % 2, design, np.random.default_rng(0))
    assert (weights[0] == 1).all()
    assert np.array_equal(weights[:, ::2], weights[:, 1::2])
    assert (weights @ (groups % 2) == 12).all()
    assert weights.max() > 1
