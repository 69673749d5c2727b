"""`compare`: the overlap of the genes of two runs, beside that under permuted labels."""

import numpy as np

from netmark.data.dataset import Dataset
from netmark.errors import OptionError
from netmark.execution.checkpoints import keep_checkpoints
from netmark.graph import runs
from netmark.graph.connection import Graph
from netmark.graph.inputs import check_compatible
from netmark.graph.staging import use_store
from netmark.model.features import get_member_symbols
from netmark.options import ExecutionOptions, SearchOptions
from netmark.report.verdicts import describe_overlap
from netmark.results import Comparison
from netmark.statistics import reproducibility
from netmark.workflows import stored_runs
from netmark.workflows.searches import align_network, open_searches


@keep_checkpoints()
def compare_runs(
    graph: Graph, run_names: tuple[str, str], options: SearchOptions, execution: ExecutionOptions
) -> Comparison:
    """Of `options`, only the permutations and their seed apply."""
    if not options.permutations:
        raise OptionError("An overlap cannot be judged without a null. Raise `permutations`.")
    with use_store(graph):
        first, second = pair = [runs.read_run(graph, name) for name in run_names]
        check_compatible(graph, first.cohorts[0], second.cohorts[0])
        datasets = [stored_runs.read_training_cohort(graph, run).dataset for run in pair]
        subnetworks = [runs.read_subnetworks(graph, run.record) for run in pair]
        null_genes = [
            _find_null_genes(graph, run, dataset, options, execution)
            for run, dataset in zip(pair, datasets, strict=True)
        ]
        symbols = [get_member_symbols(items) for items in subnetworks]
        genes = [set(items) for items in symbols]
        jaccard = reproducibility.compute_jaccard(*genes)
        null_jaccards = np.array(
            list(map(reproducibility.compute_jaccard, *null_genes, strict=True))
        )
        null_mean = float(null_jaccards.mean())
        p = float((1 + (null_jaccards >= jaccard).sum()) / (1 + len(null_jaccards)))
        backgrounds = [set(run.details["background"]) for run in pair]
        notes = []
        if shared_count := len(datasets[0].sample_ids.intersection(datasets[1].sample_ids)):
            notes.append(f"The runs share {shared_count} sample ids, so this is not a replication.")
        comparison = Comparison(
            jaccard=jaccard,
            jaccard_shuffled=null_mean,
            jaccard_shuffled_interval=np.quantile(null_jaccards, [0.025, 0.975]).tolist(),
            jaccard_random=reproducibility.compute_random_jaccard(genes, backgrounds),
            p=p,
            permutations=options.permutations,
            seed=options.seed,
            shared_genes=sorted(symbols[0][gene_id] for gene_id in genes[0] & genes[1]),
            runs=[
                reproducibility.summarize_run(
                    run_names[0], subnetworks[0], datasets[0], datasets[1]
                ),
                reproducibility.summarize_run(
                    run_names[1], subnetworks[1], datasets[1], datasets[0]
                ),
            ],
            notes=notes,
            verdict=" ".join(
                [*notes, describe_overlap(jaccard, null_mean, p, options.permutations)]
            ),
        )
        runs.write_comparison(graph, first.record, second.record, comparison)
    return comparison


def _find_null_genes(
    graph: Graph,
    run: runs.StoredRun,
    dataset: Dataset,
    options: SearchOptions,
    execution: ExecutionOptions,
) -> list[set[str]]:
    method = stored_runs.load_method(run)
    run_options = stored_runs.load_search_options(run)
    networks = {"network": align_network(graph, run.network, dataset)}
    with open_searches(method, run_options, dataset, networks, execution) as (searches, executor):
        task = searches["network"].create_task(dataset)
        return reproducibility.find_null_genes(task, options.permutations, options.seed, executor)
