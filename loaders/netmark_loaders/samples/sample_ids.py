"""Compare sample ids across the changes that tools make to them."""

import re
from collections.abc import Iterable, Iterator

TCGA_BARCODE = re.compile(r"(TCGA[-._]\w\w[-._]\w{4})[-._](\d\d)", re.IGNORECASE)
"""Captures the patient and the sample type."""
GTEX_DONOR = re.compile(r"GTEX[-._][A-Z\d]+(?=[-._]\d{4})")

_MAX_TOKEN_COUNT = 16


def normalize_sample_id(sample_id: str) -> str:
    """Return a key that is invariant to case, R's `X1.a` for `1-a` and Excel's `7` for `007`."""
    key = re.sub(r"\.(0|bam|cel(\.gz)?)$", "", sample_id.casefold())
    key = re.sub(r"\W|_", ".", key)
    return re.sub(r"^x?0*(?=\d)", "", key)


def normalize_barcode(sample_id: str) -> str:
    """Normalize an id, and truncate a TCGA barcode after its sample type."""
    barcode = TCGA_BARCODE.match(sample_id)
    return normalize_sample_id(barcode[0] if barcode else sample_id)


def is_tcga_normal(sample_id: str) -> bool:
    barcode = TCGA_BARCODE.match(sample_id)
    return barcode is not None and int(barcode[2]) >= 10


def iter_embedded_keys(sample_id: str) -> Iterator[list[str]]:
    """Yield the normalized runs of consecutive tokens in an id, by decreasing length."""
    tokens = normalize_sample_id(sample_id).split(".")[:_MAX_TOKEN_COUNT]
    for length in range(len(tokens), 0, -1):
        starts = range(len(tokens) - length + 1)
        yield [".".join(tokens[start : start + length]) for start in starts]


def find_embedded_keys(sample_ids: Iterable[str], keys: set[str]) -> list[str]:
    """Return the longest of `keys` that each id contains, or "" if there is none or a tie.

    For example, `c1_Aligned.out` contains `c1`, and `GTEX-1A-0126` contains `gtex.1a`.
    """
    embedded_keys = []
    for sample_id in sample_ids:
        matches_by_length = (keys.intersection(runs) for runs in iter_embedded_keys(sample_id))
        matches = next(filter(None, matches_by_length), set())
        embedded_keys.append(matches.pop() if len(matches) == 1 else "")
    return embedded_keys
