"""Small simulated cohorts and networks."""

import networkx as nx
import numpy as np
import pandas as pd

GENES = [f"SIM{index:03d}" for index in range(120)]
MODULE = GENES[:6]  # a path in the network, upregulated in class "b"


def create_network(seed=0):
    """Return the edge list of a scale-free network of `GENES` and 10 unmeasured proteins."""
    proteins = [*GENES, *(f"UNSEEN{index}" for index in range(10))]
    graph = nx.barabasi_albert_graph(len(proteins), 2, seed=seed)
    names = np.random.default_rng(seed).permutation(proteins).tolist()
    graph = nx.relabel_nodes(graph, dict(enumerate(names)))
    nx.add_path(graph, MODULE)
    return nx.to_pandas_edgelist(graph)


def create_cohort(seed=0, sample_count=60, classes="ab", shift=1.5, prefix="S"):
    """Return the expression (genes x samples) and the sample table, whose label is `kind`."""
    rng = np.random.default_rng(seed)
    sample_ids = [f"{prefix}{index:03d}" for index in range(sample_count)]
    labels = [classes[index % len(classes)] for index in range(sample_count)]
    samples = pd.DataFrame({"kind": labels}, pd.Index(sample_ids, name="sample"))
    values = rng.normal(8, 1, (len(GENES), sample_count))
    values += rng.normal(0, 0.3, (len(GENES), 3)) @ rng.normal(size=(3, sample_count))
    values[: len(MODULE), samples["kind"] == "b"] += shift
    return pd.DataFrame(values.round(3), pd.Index(GENES, name="gene"), sample_ids), samples


def write_inputs(directory, seed=0, **cohort_options):
    """Write an expression file, a sample table and a network, and return their paths."""
    paths = [directory / f"{name}.tsv" for name in ("expression", "samples", "edges")]
    expression, samples = create_cohort(seed, **cohort_options)
    expression.to_csv(paths[0], sep="\t")
    samples.to_csv(paths[1], sep="\t")
    create_network().to_csv(paths[2], sep="\t", index=False)
    return paths
