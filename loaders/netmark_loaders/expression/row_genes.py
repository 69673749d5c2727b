"""Assign each row of a matrix to the gene that it measures."""

from collections import Counter

from netmark_loaders.expression.matrices import Matrix
from netmark_loaders.expression.platforms import read_platform
from netmark_loaders.identifiers.gene_table import GeneTable
from netmark_loaders.identifiers.matching import IdMatch, combine_id_columns, match_ids
from netmark_loaders.identifiers.organisms import suggest_taxon
from netmark_loaders.identifiers.repairs import strip_unique_suffixes
from netmark_loaders.io.cells import is_majority_match, is_missing, is_number
from netmark_loaders.io.files import InputFile
from netmark_loaders.io.load_log import LoadLog
from netmark_loaders.text import format_truncated_list

type RowGenes = tuple[list[str | None], IdMatch]
"""The gene id of each row, or None; and the match of the input ids."""


def match_gene_rows(
    matrix: Matrix, genes: GeneTable, id_type: str | None, log: LoadLog
) -> RowGenes:
    """Resolve rows that are named by gene ids."""
    label, ids = combine_id_columns(matrix.text_columns, genes, id_type)
    if len(matrix.text_columns) > 1:
        log.add_note(f"Read the ids from the column {label or 'without a name'}.")
    if id_type in (None, "symbol"):
        ids = strip_unique_suffixes(ids, genes)
    match = match_ids(ids, genes, log, id_type, label)
    is_mostly_unmatched = 2 * len(match.unmatched) > len(set(ids))
    expects_matches = id_type != "given" and bool(genes.symbols)
    if is_mostly_unmatched and expects_matches and not suggest_taxon(match.unmatched, genes):
        log.add_note("If these ids are probes, give their `platform`.")
    missing_count = sum(key not in match.resolved and is_missing(key) for key in ids)
    log.add_count("rows_without_id", missing_count, "Dropped {} rows without an id.")
    match = _drop_shadowed_aliases(match, genes, log)
    return [match.resolved.get(input_id) for input_id in ids], match


def _drop_shadowed_aliases(match: IdMatch, genes: GeneTable, log: LoadLog) -> IdMatch:
    """Drop an alias of a gene that has a row under a current id: it is probably another gene."""
    id_counts = Counter(match.resolved.values())
    repeated_ids = [key for key, gene_id in match.resolved.items() if id_counts[gene_id] > 1]
    current_ids = genes.lookup_ids(repeated_ids, current=True)
    current_genes = set(current_ids.values())
    aliases = genes.lookup_ids(key for key in repeated_ids if key not in current_ids)
    shadowed = {alias for alias, gene_id in aliases.items() if gene_id in current_genes}
    note = "Dropped {} aliases of genes that have a row under their current symbol"
    log.add_names("shadowed_aliases", sorted(shadowed), note)
    resolved = {key: gene_id for key, gene_id in match.resolved.items() if key not in shadowed}
    return IdMatch(resolved, match.unmatched)


def match_probe_rows(
    matrix: Matrix, platform_file: InputFile, genes: GeneTable, id_type: str | None
) -> RowGenes:
    """Resolve rows that are named by the probes of a platform."""
    log = platform_file.log
    platform = read_platform(platform_file)
    probes = max(
        (cells for _, cells in matrix.text_columns),
        key=lambda cells: sum(cell.upper() in platform.gene_ids_by_probe for cell in cells),
    )
    targets = [platform.gene_ids_by_probe.get(probe.upper(), set()) for probe in probes]
    declared = min(matrix.samples.get("platform_id", [""]))
    is_other_platform = declared and platform.accession and declared != platform.accession
    if not any(targets) or (is_other_platform and is_majority_match(is_number, probes)):
        raise platform_file.create_error(
            f"it does not describe the matrix's probes ({format_truncated_list(probes, 3)}). Give "
            f"the table of {declared or 'their platform'}, or omit `platform` for rows of genes."
        )
    ids = [min(gene_ids) if len(gene_ids) == 1 else "" for gene_ids in targets]
    multiple_count = sum(len(gene_ids) > 1 for gene_ids in targets)
    log.add_count("probes_with_one_gene", len(ids) - ids.count(""), "Kept {} probes with one gene.")
    log.add_count("probes_with_several_genes", multiple_count, "Dropped {} with several genes.")
    log.add_count("probes_without_gene", targets.count(set()), "Dropped {} without a gene.")
    match = match_ids(ids, genes, log, id_type, platform.id_label)
    dropped_probes = {probe for probe, gene_id in zip(probes, ids, strict=True) if not gene_id}
    unmatched = sorted(dropped_probes.union(match.unmatched))
    return [match.resolved.get(gene_id) for gene_id in ids], IdMatch(match.resolved, unmatched)
