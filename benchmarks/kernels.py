"""One search on one thread beside its peer, on TCGA_COADREAD with HPRD. Needs naffprop."""

import argparse
from types import ModuleType

import numpy as np
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits
lazy import naffprop

from benchmarks import common
from benchmarks.common import Endpoint, time_call
from netmark import Store
from netmark.kernels.propagation import propagate_affinities
from netmark.kernels.scaling import standardize_rows
from netmark.methods.affinity import Affinity, fit_likelihood_ratios
from netmark.methods.registry import METHODS, create_method
from netmark.methods.subnetworks import SubnetworkSet
from tests.support.real_data import SearchInputs

REPEAT_COUNT = 4


def time_search(name: str, inputs: SearchInputs) -> tuple[SubnetworkSet, float]:
    """Time the steps from raw values to scored subnetworks, which the reference also performs."""
    method = create_method(name, {})
    neighborhoods = method.fetch_neighborhoods(inputs.topology)

    def run_search() -> SubnetworkSet:
        prepared = method.prepare_search(standardize_rows(inputs.expression), neighborhoods)
        return method.search(prepared, inputs.dataset.outcome, inputs.dataset.design, 0)

    return time_call(run_search, REPEAT_COUNT)


def compare_with_reference(name: str, inputs: SearchInputs, reference: ModuleType) -> None:
    x = inputs.expression
    labels = inputs.dataset.outcome.get_strata()
    within = {hops: reference.within_hops(inputs.adjacency, hops, len(x)) for hops in (1, 2, 3)}
    actual, seconds = time_search(name, inputs)
    if name == "cobalt":
        rows = reference.cover(x, labels, within[3])
    else:
        is_expandable = inputs.topology.get_degrees() < 300
        rows = reference.greedy(x, labels, within[1], within[2], is_expandable)
    expected, reference_seconds = time_call(lambda: [list(row[-2]) for row in rows])
    members = [actual.get_members(index).tolist() for index in range(len(actual))]
    print_speedup(name, seconds, "reference", reference_seconds)
    print(f"  all {len(actual)} subnetworks equal: {sorted(members) == sorted(expected)}")


def compare_with_naffprop(inputs: SearchInputs) -> None:
    method = Affinity()
    z = standardize_rows(inputs.expression)
    labels = (inputs.dataset.outcome.get_strata() >= 2).astype(np.int64)
    index = method.fetch_neighborhoods(inputs.topology)
    (similarity, preference), similarity_seconds = time_call(
        lambda: method.compute_similarity(fit_likelihood_ratios(z, labels == 1)[0], labels, index),
        REPEAT_COUNT,
    )
    similarity = similarity.astype(np.float64)
    similarity.data += 1e-6 * np.random.default_rng(0).random(similarity.nnz)  # removes ties
    actual, seconds = time_call(
        lambda: propagate_affinities(similarity, preference, 0), REPEAT_COUNT
    )
    peer, peer_seconds = time_call(lambda: naffprop.apcluster(similarity, preference, nonoise=True))
    expected = np.where(peer.labels < 0, np.arange(len(z)), peer.exemplars[peer.labels])
    print_speedup("affinity", seconds, "naffprop", peer_seconds)
    print(f"  {similarity.nnz} similarities in {similarity_seconds:.3f} s")
    print(f"  {actual.iteration_count} and {peer.iterations} iterations")
    print(f"  {(expected == actual.exemplars).mean():.2%} of the genes have the same exemplar")
    print(f"  adjusted Rand index: {adjusted_rand_score(expected, actual.exemplars):.6f}")


def print_speedup(name: str, seconds: float, peer: str, peer_seconds: float) -> None:
    speedup = peer_seconds / seconds
    print(f"{name}: {seconds:.3f} s, {peer} {peer_seconds:.2f} s, {speedup:.0f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", choices=list(METHODS))
    names = parser.parse_args().methods or METHODS
    with Store() as store, threadpool_limits(1):
        network = common.load_network(store, "HPRD", "TCGA_COADREAD")
        inputs = common.read_search_inputs(store, Endpoint("TCGA_COADREAD", "dukes"), network)
        for name in names:
            if name == "affinity":
                compare_with_naffprop(inputs)
            elif name in ("cobalt", "greedy"):
                compare_with_reference(
                    name, inputs, common.open_real_data(store).import_reference()
                )
            else:
                print(f"{name}: {time_search(name, inputs)[1]:.3f} s")


if __name__ == "__main__":
    main()
