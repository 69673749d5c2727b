"""Time and peak memory of the readers, each in a new process.

Usage: python benchmarks/loaders.py [DATA_DIRECTORY]

The large inputs are simulated and written to a temporary directory (about 700 MB). With the
directory of real data, its largest files are timed too.
"""

import gzip
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from netmark_loaders.annotations import read_annotations, read_ontology
from netmark_loaders.errors import InputError
from netmark_loaders.expression import read_cohort
from netmark_loaders.identifiers import GeneTable, load_human_genes
from netmark_loaders.networks import read_network

type Reader = Callable[[Path, GeneTable], object]


def simulate_matrix(path: Path, gene_count: int = 55_000, sample_count: int = 1_000) -> Path:
    rng = np.random.default_rng(0)
    cells = np.array([f"{value / 1000:.3f}" for value in range(16_000)], object)
    with gzip.open(path, "wt", compresslevel=1) as file:
        print("symbol", *(f"S{index}" for index in range(sample_count)), sep="\t", file=file)
        for symbol in load_human_genes().table["symbol"][:gene_count]:
            print(symbol, "\t".join(rng.choice(cells, sample_count)), sep="\t", file=file)
    return path


def simulate_oversized_matrix(path: Path) -> Path:
    """Write 260 million values, by repeating one gzip member of a million."""
    header, rows = gzip.decompress(simulate_matrix(path, 1_000).read_bytes()).split(b"\n", 1)
    member = gzip.compress(rows, compresslevel=1)
    with path.open("wb") as file:
        file.writelines([gzip.compress(header + b"\n"), *[member] * 260])
    return path


def simulate_string(directory: Path, protein_count: int = 19_500, degree: int = 667) -> Path:
    """Write 13 million links, of which about 1 in 30 scores 700 or more, as in the human file."""
    rng = np.random.default_rng(0)
    proteins = np.array([f"9606.ENSP{index:011}" for index in range(protein_count)], object)
    with gzip.open(directory / "9606.protein.info.txt.gz", "wt") as file:
        for protein, symbol in zip(proteins, load_human_genes().table["symbol"], strict=False):
            print(protein, symbol, sep="\t", file=file)
    path = directory / "9606.protein.links.txt.gz"
    with gzip.open(path, "wt", compresslevel=1) as file:
        print("protein1 protein2 combined_score", file=file)
        for protein in proteins:
            scores = np.minimum(150 + rng.exponential(160, degree), 999).astype(int).tolist()
            links = zip(rng.choice(proteins, degree), scores, strict=True)
            file.write("".join(f"{protein} {partner} {score}\n" for partner, score in links))
    return path


def simulate_oversized_file(path: Path) -> Path:
    path.write_bytes(gzip.compress(b"A\tB\n" * 2**22) * 640)
    return path


def read_obo(path: Path, genes: GeneTable) -> None:
    read_ontology(path)


def assert_rejected(reader: Reader, path: Path, genes: GeneTable) -> None:
    with suppress(InputError):
        reader(path, genes)
        raise AssertionError(f"{path} was not rejected")


def time_reader(title: str, reader: Reader, path: Path) -> None:
    start_time = time.perf_counter()
    start_cpu_time = time.process_time()
    reader(path, load_human_genes())
    seconds = time.perf_counter() - start_time
    cpu_seconds = time.process_time() - start_cpu_time
    print(f"{title:<32}{seconds:6.1f} s{cpu_seconds:6.1f} s of CPU", end="", flush=True)


def measure_reader(title: str, reader: Reader, path: Path) -> None:
    context = multiprocessing.get_context("spawn")
    worker = context.Process(target=time_reader, args=(title, reader, path))
    worker.start()
    process = psutil.Process(worker.pid)
    peak_bytes = 0
    while worker.is_alive():
        with suppress(psutil.NoSuchProcess):
            peak_bytes = max(peak_bytes, process.memory_info().rss)
        worker.join(0.01)
    print(f"{peak_bytes / 1e6:8.0f} MB", flush=True)


def main() -> None:
    for data_directory in map(Path, sys.argv[1:]):
        cohort_path = data_directory / "cohorts/TCGA_COADREAD/expression.tsv.gz"
        measure_reader("TCGA_COADREAD", read_cohort, cohort_path)
        measure_reader("BioGRID", read_network, data_directory / "networks/BioGRID.tsv.gz")
        measure_reader("go.obo", read_obo, data_directory / "annotation/go.obo.gz")
        measure_reader("gene2go", read_annotations, data_directory / "annotation/gene2go.tsv.gz")
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        path = directory / "input.gz"
        measure_reader("55,000 x 1,000 matrix", read_cohort, simulate_matrix(path))
        measure_reader("STRING, 13 million rows", read_network, simulate_string(directory))
        reject_network = partial(assert_rejected, read_network)
        measure_reader("rejecting 10 GiB", reject_network, simulate_oversized_file(path))
        reject_cohort = partial(assert_rejected, read_cohort)
        path = simulate_oversized_matrix(path)
        measure_reader("rejecting 260 million values", reject_cohort, path)


if __name__ == "__main__":
    main()
