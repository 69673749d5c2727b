"""Run DOMINO (Levi et al. 2021), which needs its own Python 3.8 with `domino-python`.

NETMARK_DOMINO is the prefix of that environment. Results are cached in its `results` directory.
"""

import hashlib
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

import pandas as pd


class Domino:
    """DOMINO on one network. It cannot read numeric ids, so each id gets the prefix `g`."""

    def __init__(self, edges: pd.DataFrame) -> None:
        self.prefix = Path(os.environ["NETMARK_DOMINO"])
        interactions = "".join(f"g{a}\tppi\tg{b}\n" for a, b in edges.to_numpy())
        self.directory = self.prefix / "results" / _hash_text(interactions)
        if not (self.directory / "slices.txt").exists():
            self.directory.mkdir(parents=True, exist_ok=True)
            (self.directory / "network.sif").write_text(f"a\ttype\tb\n{interactions}")
            self._run_program("slicer", "-n", "network.sif", "-o", "slices.txt")

    def find_modules(self, gene_ids: Iterable[str], *, use_cache: bool = True) -> list[set[str]]:
        gene_list = "".join(f"g{gene_id}\n" for gene_id in sorted(gene_ids))
        name = _hash_text(gene_list)
        output_file = self.directory / name / "modules.out"
        if not (use_cache and output_file.exists()):
            (self.directory / f"{name}.txt").write_text(gene_list)
            inputs = ["-a", f"{name}.txt", "-n", "network.sif", "-s", "slices.txt"]
            self._run_program("domino", *inputs, "-o", ".", "-v", "false")
        lines = output_file.read_text().splitlines()
        return [{name.removeprefix("g") for name in line[1:-1].split(", ")} for line in lines]

    def _run_program(self, program: str, *arguments: str) -> None:
        command = [str(self.prefix / "bin" / program), *arguments]
        subprocess.run(command, cwd=self.directory, check=True, capture_output=True)


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
