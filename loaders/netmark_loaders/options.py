"""The values that the readers' options accept. This module imports neither pandas nor NumPy."""

from typing import Literal, get_args

from netmark_loaders.errors import InputError

IdType = Literal["entrez", "symbol", "ensembl", "uniprot", "given"]
ValueScale = Literal["log", "linear", "ratios", "counts", "log-counts"]
MatrixFormat = Literal["matrix", "transposed", "long", "gct", "geo"]
NetworkFormat = Literal[
    "edges", "adjacency", "sif", "biogrid", "string", "mitab", "ncbi", "hprd", "hippie", "graphml",
    "cx2",
]  # fmt: skip


def check_choice(keyword: str, value: str | None, literal_type: object) -> None:
    """Raise unless `value` is None or a member of `literal_type`."""
    choices = get_args(literal_type)
    if value is not None and value not in choices:
        raise InputError(f"`{keyword}` must be one of {', '.join(choices)}; got {value!r}.")
