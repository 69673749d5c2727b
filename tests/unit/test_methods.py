"""COBALT, the greedy search, selection and the registry, on cases with a known answer."""

import pickle
import string
import subprocess
import sys
from typing import get_type_hints

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from netmark.errors import DataError, OptionError
from netmark.kernels.arrays import compute_offsets
from netmark.kernels.bitsets import create_full_sets, pack_bits
from netmark.kernels.information import compute_mutual_information
from netmark.methods.affinity import Affinity
from netmark.methods.cobalt import Cobalt
from netmark.methods.greedy import Greedy
from netmark.methods.parameters import MethodParameters
from netmark.methods.registry import DEFAULT_METHOD, METHODS, create_method
from netmark.methods.selection import select_subnetworks
from netmark.methods.subnetworks import SubnetworkSet
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.outcomes.design import Design
from tests.support.topology import ArrayTopology


def run_search(method, z, labels, neighborhoods):
    outcome = CategoricalOutcome(labels, ("a", "b"))
    prepared = method.prepare_search(z, neighborhoods)
    return method.search(prepared, outcome, Design.from_factors(len(labels)), 0)


def test_cobalt_orders_by_gain_then_by_other_class_coverage():
    labels = np.repeat([0, 1], 4)
    z = np.zeros((5, 8))
    z[0, 0] = 3  # the seed
    z[1, [1, 2, 3]] = [3, 3, -3]  # covers two samples and opposes one
    z[2, [1, 2, 4]] = 3  # covers two, and one of the other class
    z[3, [1, 2]] = 3  # covers two
    z[4, 3] = 3
    covers = run_search(Cobalt(), z, labels, create_full_sets(5))
    assert covers.get_members(0).tolist() == [0, 3, 4]
    assert (covers.target[0], covers.direction[0], covers.attributes["coverage"][0]) == (0, 1, 1)
    isolated = run_search(Cobalt(), z, labels, pack_bits(np.eye(5, dtype=bool)))
    assert isolated.get_members(0).tolist() == [0]
    assert isolated.attributes["coverage"][0] == 0.25


@pytest.mark.parametrize("class_size", [40, 500], ids=["8-bit gains", "16-bit gains"])
def test_cobalt_adds_gene_of_highest_gain(class_size):
    z = np.random.default_rng(0).normal(size=(200, 2 * class_size))
    labels = np.arange(2 * class_size) % 2
    covers = run_search(Cobalt(alpha=0.5), z, labels, create_full_sets(len(z)))
    for index in range(0, len(covers), 20):
        directed = covers.direction[index] * z[:, labels == covers.target[index]]
        signs = np.sign(directed) * (np.abs(directed) > 0.5)
        seed, *members = covers.get_members(index)
        uncovered = signs[:, signs[seed] < 1]
        for gene in members:
            gains = uncovered.sum(axis=1)
            assert gains[gene] == gains[(uncovered == 1).any(axis=1)].max()
            uncovered = uncovered[:, uncovered[gene] < 1]
        assert uncovered.size == 0


@pytest.mark.parametrize("seed", range(4))
def test_greedy_is_exact_on_bin_edges(seed):
    rng = np.random.default_rng(seed)
    z = stats.zscore(rng.integers(0, 3, (30, 40)), axis=1, ddof=1)
    labels = rng.permutation(40) % 2
    method = Greedy(hops=2, max_size=2, min_improvement=0)
    star = ArrayTopology(pd.DataFrame({"a": 0, "b": range(1, 30)}), range(30))
    subnetworks = run_search(method, z, labels, method.fetch_neighborhoods(star))
    # A gene plus itself has the score of the seed alone.
    expected = [compute_mutual_information(row + z, labels).max() for row in z]
    np.testing.assert_allclose(subnetworks.score, expected, atol=1e-9, rtol=0)


def test_affinity_rejects_small_classes():
    with pytest.raises(DataError, match="'rare'"):
        Affinity().check_outcome(CategoricalOutcome(np.repeat([0, 1], [20, 2]), ("a", "rare")))


@pytest.mark.parametrize(
    ("top", "max_overlap", "expected"),
    [
        (None, 0.5, [[4, 5], [0, 1, 2], [6]]),
        (None, 1.0, [[4, 5], [0, 1, 2], [1, 2, 3], [6]]),
        (10**30, 0.5, [[4, 5], [0, 1, 2], [6]]),
        (1, 0.5, [[4, 5]]),
    ],
)
def test_selection_ranks_by_score_then_f_and_drops_overlaps(top, max_overlap, expected):
    members = np.array([0, 1, 2, 2, 1, 0, 1, 2, 3, 4, 5, 6], np.int32)
    offsets = compute_offsets(np.array([3, 3, 3, 2, 1]))
    scores = np.array([0.5, 0.5, 0.4, 0.5 - 1e-12, 0.1])
    f_statistics = np.array([1.0, 1, 1, 2, 1])
    subnetworks = SubnetworkSet.from_target(members, offsets, 0, 1, scores, f_statistics)
    selected = select_subnetworks(subnetworks, top, max_overlap)
    assert [selected.get_members(index).tolist() for index in range(len(selected))] == expected
    assert selected.attributes["class_rank"].tolist() == list(range(1, len(expected) + 1))


@pytest.mark.parametrize(
    ("name", "parameters", "pattern"),
    [
        ("cobalt", {"hops": 0}, "`hops`"),
        ("cobalt", {"hops": "2.5"}, "`hops`"),
        ("cobalt", {"hops": True}, "`hops`"),
        ("cobalt", {"alpha": "nan"}, "`alpha`"),
        ("cobalt", {"max_size": 3}, "`max_size`.*`method='signed'`.*`method='greedy'`"),
        ("cobalt", {"permutation": 5}, "no option `permutation`"),
        ("signed", {"max_size": 0}, "`max_size`"),
        ("signed", {"modules": 0}, "`modules`"),
        ("affinity", {"index": "dice"}, "`index`.*'kulczynski'"),
        ("affinity", {"beta": 0.25}, "`combination='linear'`"),
        ("affinity", {"combination": "linear", "index": "none"}, "`index=None`"),
        ("affinity", {"alpha": 2}, "`alpha`"),
        ("unknown", {}, "`method`.*cobalt.*'unknown'"),
        (Cobalt, {}, "`method`"),
    ],
)
def test_invalid_parameters_are_named(name, parameters, pattern):
    with pytest.raises(OptionError, match=pattern):
        create_method(name, parameters)


def test_create_method_parses_text_and_copies_instances():
    assert create_method(None, {}) == METHODS[DEFAULT_METHOD]()
    original = create_method("COBALT", {"hops": "None", "rank_by": "All-vs-All"})
    assert original == Cobalt(hops=None, rank_by="all-vs-all")
    assert create_method(original, {"alpha": "1"}) == Cobalt(**dict(original) | {"alpha": 1.0})
    assert original.alpha == 2


@pytest.mark.parametrize("name", METHODS)
def test_method_is_documented_and_serializable(name):
    method = create_method(name, {})
    fields = type(method).model_fields
    placeholders = {part[1] for part in string.Formatter().parse(method.description)} - {None}
    assert method.name == name
    assert placeholders and placeholders <= set(fields)
    assert all(field.description for field in fields.values())
    assert create_method(name, method.model_dump(mode="json")) == method
    assert pickle.loads(pickle.dumps(method)) == method


def test_method_parameters_match_the_registry():
    expected = {
        *((name, field.annotation) for name, field in method.model_fields.items())
        for method in METHODS.values()
    }
    actual = get_type_hints(MethodParameters)
    assert set(actual) == {name for name, _ in expected}
    for name, annotation in expected:
        assert annotation == actual[name] or actual[name] == int | None


def test_method_parameters_import_no_numerical_library():
    code = "import sys, netmark.methods.parameters; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
