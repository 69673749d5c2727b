"""Wall time and peak memory of the commands in a new store, as a Markdown table. Needs Linux.

The inputs of `small`, `large` and `outcomes` are simulated; `real` is TCGA_COADREAD with BioGRID.
`defaults`, `outcomes` and `searches` include the permutations. `runs` fills a store with 100 runs,
and `hubs` has the two searches that are slowest on BioGRID. `networks` writes and deletes BioGRID
on a warm server and on one that has just started. The jars and the start-up cache are those of the
user's cache directory.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.common import get_data_path, print_header, print_row
from netmark.files import get_cache_directory
from netmark.workflows.warm_up import create_startup_cache
from netmark_loaders import demo
from netmark_loaders.identifiers import load_human_genes


class Step(NamedTuple):
    title: str  # steps with one title share a row, which has the shortest time
    command: str  # with {fields} for the inputs
    is_listed: bool = True  # without --all


class Measurement(NamedTuple):
    seconds: float
    peak_megabytes: int

    def __str__(self) -> str:
        decimals = (self.seconds < 10) + (self.seconds < 1)
        return f"{self.seconds:.{decimals}f} s, {self.peak_megabytes:,} MB"


def create_unlisted_steps(*commands: str) -> list[Step]:
    return [Step(f"`{command}`", command, is_listed=False) for command in commands]


# By suite: the numbers of genes, samples and interactions.
SIMULATED_SIZES = {
    "small": (500, 60, 2_000),
    "large": (20_000, 5_000, 10_000_000),
    "outcomes": (20_000, 5_000, 200_000),
}
PROGRAM_COUNT = 30  # of co-expression in simulated cohorts
RUN = "run {expression} {network} --samples {samples}"
LOAD_NETWORK = "load network {network} --name n"
LOAD_COHORT = "load cohort {expression} --samples {samples} --name c"
DISCOVER = "discover --cohort c --label {label} --network n --method"
SEARCH = "discover --cohort c --label {label} --network n --permutations 0 --method"
TWO_CLASSES = "--classes early=A+B,late=C+D"
LOOKUPS = {
    "`list`": "list",
    "`neighbors --hops 2`": "neighbors {gene} --network n --hops 2",
    "`show`": "show cobalt",
    "`topology`": "topology {gene} --network n",
    "`query with_gene`": "query with_gene --param gene={gene}",
}
ALL_COMMANDS = [
    Step("`load network`", LOAD_NETWORK),
    Step("`load cohort`", LOAD_COHORT),
    *create_unlisted_steps(
        "load ontology {ontology}", "load annotations {annotations}", "load genesets {gene_sets}"
    ),
    Step("`discover`, `cobalt`, empty cache", f"{SEARCH} cobalt --name cobalt"),
    Step("`discover`, `signed`", f"{SEARCH} signed --name signed"),
    Step("`evaluate --folds 2`", "evaluate signed --folds 2"),
    Step("`predict`", "predict signed --cohort c --scale training"),
    *create_unlisted_steps("compare signed cobalt --permutations 2"),
    Step("`enrich`", "enrich cobalt"),
    Step("`report`", "report cobalt"),
    *(Step(*lookup, is_listed=index < 2) for index, lookup in enumerate(LOOKUPS.items())),
    *create_unlisted_steps(
        "export cobalt --format graphml",
        "browse cobalt --no-open",
        "db backup store.backup",
        "db restore store.backup --replace",
        "induce n --cohort c --name induced",
        "rewire n --name rewired",
        "delete cobalt",
    ),
    Step("`delete` of a network", "delete rewired"),
    *create_unlisted_steps("load genes {gene_table}", "db status"),
]
LOAD_INDUCED = create_unlisted_steps(
    "load network {hprd} --name hprd", LOAD_COHORT, "induce hprd --cohort c --name n"
)
NETWORK_COMMANDS = {
    "`load network`": LOAD_NETWORK,
    "`induce`": "induce n --cohort c --name induced",
    "`rewire`": "rewire n --name rewired",
    "`delete`": "delete rewired",
}
RESTART = [*create_unlisted_steps("db stop"), Step("`db start`, existing store", "db start")]
SUITES = {
    **dict.fromkeys(["small", "large", "real"], ALL_COMMANDS),
    "outcomes": [
        Step("`run`, classes", f"{RUN} --label status --name classes"),
        Step("`run`, survival", f"{RUN} --survival years,dead"),
        Step("`run`, trait", f"{RUN} --trait size"),
        Step("`predict`", "predict classes --cohort expression --scale training"),
    ],
    "defaults": [
        Step("`run`", "run {expression} {string} --samples {samples} --label dukes"),
        *create_unlisted_steps(
            "load network {hprd} --name hprd", "induce hprd --cohort expression --name n"
        ),
        *(
            Step(f"`discover`, `{name}`", f"{DISCOVER} {name}".replace(" c ", " expression "))
            for name in ("cobalt", "greedy")
        ),
    ],
    "runs": [
        *LOAD_INDUCED,
        *create_unlisted_steps(f"{SEARCH} cobalt --name cobalt"),
        *[Step(f"{title}, 1 run", command) for title, command in LOOKUPS.items()] * 2,
        *create_unlisted_steps(f"{SEARCH} cobalt") * 99,
        *[Step(f"{title}, 100 runs", command) for title, command in LOOKUPS.items()] * 2,
        *create_unlisted_steps("report cobalt", "delete cobalt"),
    ],
    "searches": [
        *LOAD_INDUCED,
        Step("`signed`", f"{DISCOVER} signed"),
        Step("`greedy`, `--jobs 1`", f"{DISCOVER} greedy --jobs 1"),
        Step("`affinity`, two classes", f"{DISCOVER} affinity {TWO_CLASSES}"),
    ],
    "networks": [
        *create_unlisted_steps(LOAD_COHORT),
        *(
            step
            for title, command in NETWORK_COMMANDS.items()
            for step in (*RESTART, Step(f"{title}, after a start", command))
        ),
        *create_unlisted_steps("delete induced", "delete n"),
        *(Step(f"{title}, warm", command) for title, command in NETWORK_COMMANDS.items()),
    ],
    "demo": [Step("`demo`, empty home", "demo"), Step("`demo`, inputs stored", "demo")],
    "hubs": [
        *create_unlisted_steps(LOAD_NETWORK, LOAD_COHORT),
        Step("`greedy`", f"{SEARCH} greedy"),
        Step("`affinity`, empty cache", f"{SEARCH} affinity {TWO_CLASSES}"),
        Step("`affinity`", f"{SEARCH} affinity {TWO_CLASSES}"),
    ],
}
# A child process inherits its parent's peak memory, so a small process launches each command.
LAUNCHER = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


@dataclass(frozen=True)
class Installation:
    """An executable with its own store, working directory and topology cache."""

    executable: Path
    directory: Path

    def run_command(self, arguments: Sequence[str]) -> Measurement:
        environment = os.environ | {
            "NETMARK_HOME": str(self.directory / "home"),
            "XDG_CACHE_HOME": str(self.directory / "cache"),
            "NEO4J_URI": "",
        }
        command = [sys.executable, "-S", "-c", LAUNCHER, str(self.executable), *arguments]
        output = subprocess.check_output(command, text=True, cwd=self.directory, env=environment)
        seconds, kilobytes = output.split()
        return Measurement(float(seconds), int(kilobytes) // 1024)


@contextmanager
def open_installation(executable: Path) -> Iterator[Installation]:
    """Yield an installation that reuses the user's downloaded jars; then stop its server."""
    with tempfile.TemporaryDirectory() as directory:
        installation = Installation(executable.absolute(), Path(directory))
        cache_directory = Path(directory, "cache/netmark")
        cache_directory.mkdir(parents=True)
        for jar_directory in get_cache_directory("").glob("neo4j-*"):
            (cache_directory / jar_directory.name).symlink_to(jar_directory)
        try:
            yield installation
        finally:
            installation.run_command(["db", "stop"])


def write_simulated_inputs(
    directory: Path, gene_count: int, sample_count: int, edge_count: int
) -> dict[str, object]:
    rng = np.random.default_rng(0)
    paths = {name: directory / f"{name}.tsv" for name in ("expression", "samples", "network")}
    symbols = np.array(load_human_genes().table["symbol"].unique()[:gene_count])
    sample_ids = [f"S{index}" for index in range(sample_count)]
    programs = rng.normal(size=(PROGRAM_COUNT, sample_count))
    risks = programs[:3].sum(axis=0) + 2 * rng.normal(size=sample_count)
    outcomes = {
        "status": (risks > 0).astype(int),
        "size": risks,
        "years": rng.exponential(np.exp(-risks / 3)),
        "dead": rng.integers(2, size=sample_count),
    }
    pd.DataFrame(outcomes, sample_ids).to_csv(paths["samples"], sep="\t", index_label="sample")
    formatted_values = np.array([f"{value / 100:.2f}" for value in range(1600)], object)
    with paths["expression"].open("w") as file:
        print("gene", *sample_ids, sep="\t", file=file)
        for symbol in symbols:
            loadings = rng.normal(0, 40, PROGRAM_COUNT) / np.arange(1, PROGRAM_COUNT + 1) ** 0.5
            values = rng.normal(800, 70, sample_count) + loadings @ programs
            cells = formatted_values.take(values.astype(int), mode="clip")
            print(symbol, "\t".join(cells), sep="\t", file=file)
    endpoints = symbols[(rng.random((edge_count, 2)) ** 1.5 * gene_count).astype(int)]
    edges = pd.DataFrame(endpoints, columns=["source", "target"])
    edges.to_csv(paths["network"], sep="\t", index=False)
    return {
        **paths,
        "ontology": demo.ONTOLOGY,
        "annotations": demo.ANNOTATIONS,
        "label": "status",
        "gene": symbols[gene_count // 2],
    }


def get_real_inputs() -> dict[str, object]:
    return {
        "expression": get_data_path("data/cohorts/TCGA_COADREAD/expression.tsv.gz"),
        "samples": get_data_path("data/cohorts/TCGA_COADREAD/samples.tsv"),
        "network": get_data_path("data/networks/BioGRID.tsv.gz"),
        "string": get_data_path("data/networks/STRING800.tsv.gz"),
        "hprd": get_data_path("data/networks/HPRD.tsv.gz"),
        "ontology": get_data_path("data/annotation/go.obo.gz"),
        "annotations": get_data_path("data/annotation/gene2go.tsv.gz"),
        "label": "dukes",
        "gene": "TP53",
    }


def prepare_inputs(suite: str, directory: Path) -> dict[str, object]:
    """Return the values of the commands' fields. The gene sets are always simulated."""
    if suite == "demo":
        return {}
    paths = {"gene_table": directory / "genes.tsv", "gene_sets": directory / "sets.gmt"}
    genes = load_human_genes().table
    genes.rename(columns={"id": "entrez_id"}).to_csv(paths["gene_table"], sep="\t")
    gene_sets = np.random.default_rng(0).choice(genes["symbol"], (5000, 51))
    pd.DataFrame(gene_sets).to_csv(paths["gene_sets"], sep="\t", header=False)
    if suite in SIMULATED_SIZES:
        return {**paths, **write_simulated_inputs(directory, *SIMULATED_SIZES[suite])}
    return {**paths, **get_real_inputs()}


def run_steps(
    steps: Sequence[Step], inputs: Mapping[str, object], executables: Sequence[Path]
) -> Iterator[tuple[Step, int, Measurement]]:
    """Run each step with every executable, and yield it with that executable's index."""
    with ExitStack() as stack:
        installations = [stack.enter_context(open_installation(path)) for path in executables]
        order = list(enumerate(installations))
        for step in steps:
            arguments = [word.format_map(inputs) for word in step.command.split()]
            for index, installation in order:
                yield step, index, installation.run_command(arguments)
            order.reverse()  # so that no executable always runs first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument(
        "--netmark", type=Path, action="append", help="an executable to time; may be repeated"
    )
    parser.add_argument("--repeats", type=int, default=1, help="print the best of this many stores")
    parser.add_argument("--all", action="store_true", help="print every command")
    arguments = parser.parse_args()
    executables = arguments.netmark or [Path(sys.executable).with_name("netmark")]
    create_startup_cache()  # or a background process would create it during the measurements
    rows: dict[str, dict[tuple[str, int], list[Measurement]]] = defaultdict(dict)
    for suite in arguments.suites:
        start = Step("`db start`, new store", "db start", is_listed=suite == "networks")
        steps = [
            *create_unlisted_steps("--help"),
            *([] if suite == "demo" else [start]),
            *SUITES[suite],
            *create_unlisted_steps("db stop"),
        ]
        with tempfile.TemporaryDirectory() as directory:
            inputs = prepare_inputs(suite, Path(directory))
            for _ in range(arguments.repeats):
                for step, index, measurement in run_steps(steps, inputs, executables):
                    print(f"{executables[index]} {step.command}: {measurement}", file=sys.stderr)
                    if step.is_listed or arguments.all:
                        rows[step.title].setdefault((suite, index), []).append(measurement)
    columns = {
        (suite, index): f"{suite}, {path}" if len(executables) > 1 else suite
        for suite in arguments.suites
        for index, path in enumerate(executables)
    }
    print_header("Command", *columns.values())
    for title, cells in rows.items():
        print_row([title, *(str(min(cells[key])) if key in cells else "" for key in columns)])


if __name__ == "__main__":
    main()
