"""Results on real data against the NumPy reference and PinnacleZ."""

import os

import numpy as np
import pandas as pd
import pytest

from netmark import Affinity, Cobalt, Greedy
from netmark.kernels.scaling import standardize_rows
from netmark.methods.affinity import fit_likelihood_ratios
from tests.support.real_data import read_search_inputs

SEED_COUNT = int(os.environ.get("NETMARK_TEST_SEEDS", 40))  # about how many are compared


@pytest.fixture(scope="module")
def reference(real_data):
    return real_data.import_reference()


def read_inputs(real_data, cohort, label, *network):
    cohort = real_data.load_cohort(cohort)
    return read_search_inputs(real_data.store, cohort, label, real_data.load_network(*network))


def run_search(method, inputs):
    neighborhoods = method.fetch_neighborhoods(inputs.topology)
    prepared = method.prepare_search(standardize_rows(inputs.expression), neighborhoods)
    return method.search(prepared, inputs.dataset.outcome, inputs.dataset.design, 0)


def select_seeds(gene_count):
    return range(0, gene_count, max(gene_count // SEED_COUNT, 1))


@pytest.mark.parametrize(
    ("cohort", "label", "network", "hops", "alpha"),
    [
        *(("TCGA_COADREAD", "dukes", "HPRD", hops, 2) for hops in (1, 3, None)),
        ("TCGA_COADREAD", "sex", "HPRD", 3, 0.1),  # a gene covers more than 127 samples
        ("NKI295", "metastasis_5y", "BioGRID", 3, 2),
    ],
)
def test_cobalt_matches_reference(real_data, reference, cohort, label, network, hops, alpha):
    inputs = read_inputs(real_data, cohort, label, network)
    x = inputs.expression
    actual = run_search(Cobalt(hops=hops, alpha=alpha), inputs)
    indices = {(actual.direction[i], actual.get_members(i)[0]): i for i in range(len(actual))}
    neighborhoods = reference.within_hops(inputs.adjacency, hops, len(x))
    seeds = select_seeds(len(x))
    expected = list(reference.cover(x, inputs.dataset.outcome.labels, neighborhoods, alpha, seeds))
    assert len(expected) == sum(seed in seeds for _, seed in indices) > 0
    for direction, target, members, score in expected:
        index = indices[direction, members[0]]
        assert (actual.get_members(index).tolist(), actual.target[index]) == (members, target)
        assert actual.score[index] == pytest.approx(score, abs=1e-9)


def test_greedy_matches_pinnaclez(real_data):
    inputs = read_inputs(real_data, "NKI295", "metastasis_5y", "HPRD", "NKI295")
    path = real_data.directory / "reference/pinnaclez_nki295_hprd.tsv"
    table = pd.read_csv(path, sep="\t", dtype=str)
    actual = run_search(Greedy(), inputs)
    modules = [inputs.dataset.gene_ids[actual.get_members(index)] for index in range(len(actual))]
    expected = {row.seed: set(row.members.split(",")) for row in table.itertuples()}
    assert {module[0]: set(module) for module in modules} == expected


@pytest.mark.parametrize(
    "parameters",
    [
        {"hops": 3, "radius": None, "hub_degree": None},
        {"mode": "one-vs-all", "hub_degree": 20},
        {"hops": 2, "radius": 3, "min_improvement": 0, "max_size": 4},
    ],
)
def test_greedy_matches_reference(real_data, reference, parameters):
    inputs = read_inputs(real_data, "GSE1992", "subtype", "HPRD", "NKI295")
    x = inputs.expression
    method = Greedy(**parameters)
    subnetworks = run_search(method, inputs)
    arguments = (
        reference.within_hops(inputs.adjacency, method.hops, len(x)),
        reference.within_hops(inputs.adjacency, method.radius, len(x)),
        inputs.adjacency.sum(axis=1)[: len(x)] < (method.hub_degree or np.inf),
        method.min_improvement,
        method.max_size,
        select_seeds(len(x)),
    )
    for target in np.unique(subnetworks.target):
        actual = subnetworks.select_indices(np.flatnonzero(subnetworks.target == target))
        labels = inputs.dataset.outcome.get_target_labels(target)
        for members, score in reference.greedy(x, labels, *arguments):
            assert actual.get_members(members[0]).tolist() == members
            assert actual.score[members[0]] == pytest.approx(score, abs=1e-9)


@pytest.fixture(scope="module", params=["real", "simulated"])
def binary_inputs(request, real_data, simulated_inputs):
    if request.param == "simulated":
        return read_search_inputs(real_data.store, **simulated_inputs)
    return read_inputs(real_data, "NKI295", "er", "HPRD")


@pytest.mark.parametrize(
    ("index", "beta"),
    [
        (None, None),
        *(
            (index, beta)
            for index in ("jaccard", "kulczynski", "tversky")
            for beta in (None, 0.25, 0.5, 0.75)
        ),
    ],
)
def test_affinity_similarity_matches_reference(binary_inputs, reference, index, beta):
    dataset, topology, x, adjacency = binary_inputs
    labels = dataset.outcome.labels
    method = Affinity(index=index, **({"combination": "linear", "beta": beta} if beta else {}))
    ratios, _ = fit_likelihood_ratios(standardize_rows(x), labels == 1)
    neighborhoods = method.fetch_neighborhoods(topology)
    actual, preference = method.compute_similarity(ratios, labels, neighborhoods)
    expected, percentile = reference.similarity(x, labels == 1, adjacency, index, beta)
    assert np.array_equal(actual.tocoo().coords, expected.coords)
    np.testing.assert_allclose(actual.data, expected.data, atol=1e-5, rtol=0)
    assert preference == pytest.approx(percentile, abs=1e-5)
