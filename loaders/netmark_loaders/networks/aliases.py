"""Rename the ids of a network through a second table, such as STRING's protein.info."""

import re
from collections import defaultdict
from pathlib import Path

from netmark_loaders.errors import InputError
from netmark_loaders.identifiers.gene_table import GeneTable
from netmark_loaders.identifiers.matching import choose_known_ids
from netmark_loaders.io.cells import is_number
from netmark_loaders.io.delimited import read_preview
from netmark_loaders.io.files import InputFile


def check_string_coverage(ids: list[str], unmatched_ids: list[str]) -> None:
    """Raise if the gene table has only part of STRING's proteins, which would bias the network."""
    unmatched_count = sum(re.match(r"\d+\.ENS", key) is not None for key in unmatched_ids)
    if 0.2 * len(ids) < unmatched_count < 0.95 * len(ids):
        raise InputError(
            f"The gene table lacks {unmatched_count:,} of these {len(ids):,} STRING proteins. Give "
            "STRING's protein.info file as `aliases`, or `id_type='ensembl'` to load without it."
        )


def find_protein_info(links_file: InputFile) -> Path | None:
    """Return STRING's table of names if it is in the directory of `links_file`."""
    pattern = r"protein\.(physical\.)?links(\.detailed|\.full)?"
    name = re.sub(pattern, "protein.info", links_file.name)
    if links_file.path is None or name == links_file.name:
        return None
    path = links_file.path.with_name(name)
    return path if path.is_file() else None


def apply_aliases(ids: list[str], file: InputFile, genes: GeneTable) -> list[str]:
    """Replace ids by the names in a table's second column. Several names must agree on a gene."""
    names_by_id: defaultdict[str, set[str]] = defaultdict(set)
    id_set = set(ids)
    for chunk in read_preview(file).iter_chunks({"id": 0, "name": 1}, is_quoted=False):
        for input_id, name in chunk[chunk["id"].isin(id_set)].itertuples(index=False):
            names_by_id[input_id].add(name)
    if not names_by_id:
        raise file.create_error("its first column has none of the network's ids. Check `aliases`.")
    all_names = {*names for names in names_by_id.values()}
    gene_by_name = genes.lookup_ids((key for key in all_names if not is_number(key)), current=True)
    name_by_id = {}
    for input_id, names in names_by_id.items():
        known_names = names & gene_by_name.keys()
        if len({gene_by_name[name] for name in known_names}) == 1:
            name_by_id[input_id] = min(known_names)
        elif len(names) == 1:
            name_by_id[input_id] = min(names)
    note = f"Renamed {{}} of {len(ids):,} ids through {file.name}."
    file.log.add_count("renamed_ids", len(name_by_id), note)
    return choose_known_ids([name_by_id.get(key, key) for key in ids], ids, genes)
