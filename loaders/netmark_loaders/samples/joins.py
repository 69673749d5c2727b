"""Join a sample table to the samples of a matrix."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from netmark_loaders.io.cells import is_id_column, normalize_column_name
from netmark_loaders.io.files import InputFile
from netmark_loaders.io.load_log import LoadLog
from netmark_loaders.samples.labels import is_missing_label
from netmark_loaders.samples.patients import is_patient_column
from netmark_loaders.samples.sample_ids import (
    GTEX_DONOR,
    TCGA_BARCODE,
    find_embedded_keys,
    is_tcga_normal,
    normalize_barcode,
    normalize_sample_id,
)
from netmark_loaders.samples.sample_tables import UNNAMED_COLUMN
from netmark_loaders.text import format_truncated_list

_PRIMARY_FLAG_COLUMN = re.compile(r".*isprimary.*")
_TRUE_VALUES = ("true", "yes", "1")
# A column that tells apart the several rows of one sample.
_SUBROW_COLUMN = re.compile(r"lane|run|fastq|file|read|librar|aliquot|flowcell|techn|treatments")


@dataclass(frozen=True)
class _Join:
    """A candidate join on one column of the table. The key "" matches nothing."""

    column: str
    sample_keys: list[str]
    row_keys: list[str]

    @property
    def shared_keys(self) -> set[str]:
        return (set(self.sample_keys) & set(self.row_keys)) - {""}

    @property
    def match_count(self) -> int:
        shared_keys = self.shared_keys
        return sum(key in shared_keys for key in self.sample_keys)

    @property
    def row_indices(self) -> list[int | None]:
        """The last matching row of each sample."""
        index_by_key = {key: index for index, key in enumerate(self.row_keys) if key}
        return [index_by_key.get(key) for key in self.sample_keys]

    @property
    def is_numeric(self) -> bool:
        return all(map(str.isdigit, self.shared_keys))

    @property
    def is_row_counter(self) -> bool:
        """Whether the keys are numbers in an unnamed column, or count the rows from 0 or 1."""
        if not self.is_numeric:
            return False
        numbers = [str(number) for number in range(len(self.row_keys) + 1)]
        is_sequence = self.row_keys in (numbers[1:], numbers[:-1])
        return is_sequence or UNNAMED_COLUMN.fullmatch(self.column) is not None

    @property
    def has_id_name(self) -> bool:
        return is_id_column(self.column) or is_patient_column(self.column)

    @property
    def is_credible(self) -> bool:
        """Whether the match is unlikely to be by chance, as those of ages or row numbers are."""
        if self.has_id_name or not self.is_numeric:
            return True
        is_unique = len(set(self.row_keys)) == len(self.row_keys)
        max_match_count = min(len(self.sample_keys), len(self.row_keys))
        return is_unique and not self.is_row_counter and 2 * self.match_count >= max_match_count

    @property
    def rank(self) -> tuple[bool, int, bool, bool]:
        return self.is_credible, self.match_count, self.has_id_name, not self.is_row_counter


def find_listed_ids(table: pd.DataFrame, ids: Sequence[str]) -> set[str]:
    """Return those `ids` that are in the column of `table` that contains most of them."""
    keys = {sample_id: normalize_barcode(sample_id) for sample_id in ids}
    key_set = set(keys.values()) - {""}
    column_keys = (set(map(normalize_barcode, table[name].unique())) for name in table)
    shared_keys = max((key_set & cells for cells in column_keys), key=len)
    return {sample_id for sample_id, key in keys.items() if key in shared_keys}


def join_sample_table(
    samples: pd.DataFrame, table: pd.DataFrame, file: InputFile, join_on: str | None = None
) -> pd.DataFrame:
    """Add the columns of `table` to `samples`, matching by sample id or else by patient.

    Args:
        join_on: The column of `table` to match. By default it is the one that matches best.
    """
    join = _choose_join(samples, table, file, join_on)
    rows = table.set_axis(join.row_keys)
    is_used = rows.index.isin(join.shared_keys)
    rows = _merge_repeated_rows(rows[is_used], join, samples.index, file)
    added = rows.drop(columns=join.column).reindex(join.sample_keys).set_axis(samples.index)

    source = f"of {len(samples):,} samples in {file.name}, by its column {join.column!r}"
    file.log.add_note(f"Found {join.match_count:,} {source}.")
    file.log.counts["samples_in_table"] = join.match_count
    file.log.add_count("unused_table_rows", (~is_used).sum(), "Its other {} rows are not used.")
    existing_names = {normalize_column_name(name): name for name in samples}
    added = added.rename(columns=lambda name: existing_names.get(normalize_column_name(name), name))
    if replaced := added.columns.intersection(samples.columns).tolist():
        file.log.add_note(f"Its values replace those of {format_truncated_list(replaced, 3)}.")
    joined = added.mask(added == "").combine_first(samples)

    has_patients = any(map(is_patient_column, joined.columns))
    has_barcodes = any(map(TCGA_BARCODE.match, samples.index))
    if join.match_count > len(join.shared_keys) and not has_patients and not has_barcodes:
        patients = rows[join.column].reindex(join.sample_keys).set_axis(samples.index)
        joined["patient"] = patients
        file.log.add_note(f"Several samples share a {join.column!r}; added it as 'patient'.")
    return joined


def _choose_join(
    samples: pd.DataFrame, table: pd.DataFrame, file: InputFile, join_on: str | None
) -> _Join:
    if join_on is not None:
        requested_name = normalize_column_name(join_on)
        names = [name for name in table if normalize_column_name(name) == requested_name]
        table = table[names[:1]]
    ids = samples.index.tolist()
    fallback = None
    for joins in (
        _iter_id_joins(ids, table),
        _iter_patient_joins(samples, table),
        _iter_embedded_joins(ids, table),
    ):
        ranked = sorted((join for join in joins if join.shared_keys), key=lambda join: join.rank)
        if not ranked:
            continue
        best = max(ranked, key=lambda join: join.rank)  # the first of equals, which is strictest
        if best.is_credible or join_on is not None:
            _check_unambiguous(best, ranked, file)
            return best
        fallback = fallback or best
    if fallback:
        return fallback
    first_name = table.columns[0]
    raise file.create_error(
        f"no column contains the matrix's sample ids ({format_truncated_list(ids, 3)}); the column "
        f"{first_name!r} has {format_truncated_list(table[first_name], 3)}. Use the same ids in "
        "both files."
    )


def _check_unambiguous(best: _Join, joins: list[_Join], file: InputFile) -> None:
    """Raise if another column matches as well as `best` but assigns other rows."""
    is_generic_counter = best.is_row_counter and "sample" not in best.column.casefold()
    for join in joins:
        if join.column == best.column or not join.is_credible:
            continue
        is_tie = join.rank == best.rank
        is_contender = is_generic_counter and join.match_count == best.match_count
        if (is_tie or is_contender) and join.row_indices != best.row_indices:
            raise file.create_error(
                f"its columns {best.column!r} and {join.column!r} both contain the sample ids, in "
                "different orders. Name the right one with `join_on`."
            )


def _iter_column_joins(
    sample_keys: list[str], table: pd.DataFrame, create_key: Callable[[str], str]
) -> Iterator[_Join]:
    for name in table:
        cells = table[name].tolist()
        key_by_cell = {cell: create_key(cell) for cell in set(cells)}
        yield _Join(name, sample_keys, [key_by_cell[cell] for cell in cells])


def _iter_id_joins(ids: list[str], table: pd.DataFrame) -> Iterator[_Join]:
    """Match entire ids, from strictly to loosely, provided that the samples stay distinct."""
    yield from _iter_column_joins(ids, table, str)
    if len(set(map(normalize_sample_id, ids))) < len(ids):
        return
    yield from _iter_column_joins(list(map(normalize_sample_id, ids)), table, normalize_sample_id)
    if any(map(TCGA_BARCODE.match, ids)):
        yield from _iter_column_joins(list(map(normalize_barcode, ids)), table, normalize_barcode)


def _iter_patient_joins(samples: pd.DataFrame, table: pd.DataFrame) -> Iterator[_Join]:
    """Match patients or GEO titles. Normal tissue never receives its patient's labels."""
    barcodes = map(TCGA_BARCODE.match, samples.index)
    key_columns = [[barcode[1] if barcode else "" for barcode in barcodes]]
    for name in samples:
        if name == "title" or is_patient_column(name):
            key_columns.append(samples[name].fillna("").tolist())
    for cells in key_columns:
        sample_keys = [
            "" if is_tcga_normal(sample_id) else normalize_sample_id(cell)
            for sample_id, cell in zip(samples.index, cells, strict=True)
        ]
        if any(sample_keys):
            yield from _iter_column_joins(sample_keys, table, normalize_sample_id)


def _iter_embedded_joins(ids: list[str], table: pd.DataFrame) -> Iterator[_Join]:
    """Match ids that one file has extended by a tool's affix, a lane, or a sample of the donor."""
    if any(map(TCGA_BARCODE.match, ids)):
        return
    for join in _iter_column_joins(list(map(normalize_sample_id, ids)), table, normalize_sample_id):
        # A class or a replicate number also occurs in sample names, but in several rows.
        if not join.has_id_name and len(set(join.row_keys)) < len(join.row_keys):
            continue
        embedded_in_samples = find_embedded_keys(ids, set(join.row_keys))
        embedded_in_rows = find_embedded_keys(table[join.column], set(join.sample_keys))
        for candidate in (
            _Join(join.column, embedded_in_samples, join.row_keys),
            _Join(join.column, join.sample_keys, embedded_in_rows),
        ):
            is_one_to_one = candidate.match_count == len(candidate.shared_keys)
            if not candidate.is_numeric or (candidate.has_id_name and is_one_to_one):
                yield candidate


def _merge_repeated_rows(
    rows: pd.DataFrame, join: _Join, sample_ids: pd.Index, file: InputFile
) -> pd.DataFrame:
    """Return one row per key, which keeps only the values that all rows of the key have.

    If a column flags a key's primary rows (`is_primary_disease`), its other rows are ignored.
    """
    if rows.index.is_unique:
        return rows
    for name in rows:
        if _PRIMARY_FLAG_COLUMN.fullmatch(normalize_column_name(name)):
            is_primary = rows[name].str.casefold().isin(_TRUE_VALUES)
            is_secondary = ~is_primary & is_primary.groupby(level=0).transform("any")
            note = f"Ignored {{}} rows of {file.name} in which {name!r} is not true."
            file.log.add_count("secondary_table_rows", is_secondary.sum(), note)
            rows = rows[~is_secondary.to_numpy()]
    has_conflict = rows.mask(rows.map(is_missing_label), "").groupby(level=0).nunique() > 1
    conflicting_names = has_conflict.columns[has_conflict.any()].tolist()
    has_conflict[join.column] = False
    first_rows = rows[~rows.index.duplicated()]
    conflicting_ids = first_rows[join.column][has_conflict.any(axis=1)]
    has_subrows = any(_SUBROW_COLUMN.search(name.casefold()) for name in conflicting_names)
    duplicates = conflicting_ids[conflicting_ids.isin(sample_ids)]
    if len(duplicates) and not has_subrows and not is_patient_column(join.column):
        raise file.create_error(
            f"the sample {duplicates.iloc[0]!r} has several rows that differ in "
            f"{format_truncated_list(conflicting_names, 3)}. Keep one row per sample."
        )
    file.log.add_count(
        "conflicting_table_keys",
        len(conflicting_ids),
        "The rows of {} patients or samples differ in "
        f"{format_truncated_list(conflicting_names, 3)}; those values are missing.",
    )
    return first_rows.mask(has_conflict.reindex(first_rows.index), "")


def add_barcode_columns(samples: pd.DataFrame, log: LoadLog) -> pd.DataFrame:
    """Add the patient and sample type that TCGA and GTEx ids encode, if they are informative."""
    ids = samples.index.to_series().astype(object)
    donors = ids.str.extract(f"^({GTEX_DONOR.pattern})")[0].dropna()
    if not donors.is_unique and not any(map(is_patient_column, samples.columns)):
        log.add_note("The GTEx ids repeat donors: added the column 'patient'.")
        return samples.assign(patient=donors)
    barcodes = ids.str.extract(TCGA_BARCODE).dropna()
    if barcodes[0].is_unique and barcodes[1].nunique() < 2:
        return samples
    log.add_note(
        "The TCGA barcodes repeat patients or mix sample types: added the columns 'patient' and "
        "'sample_type' (for `where`; 01 is a primary tumor, 11 is normal tissue)."
    )
    return samples.combine_first(barcodes.set_axis(["patient", "sample_type"], axis=1))
