"""The keywords of all methods, for type checkers and editors. It imports no method."""

from typing import Literal, TypedDict


class MethodParameters(TypedDict, total=False):
    """Each method accepts a subset; its class documents the meaning and the default."""

    hops: int | None
    max_size: int
    modules: int
    alpha: float
    rank_by: Literal["one-vs-all", "all-vs-all"]
    mode: Literal["all-vs-all", "one-vs-all"]
    radius: int | None
    min_improvement: float
    hub_degree: int | None
    index: Literal["jaccard", "kulczynski", "tversky"] | None
    combination: Literal["product", "linear"]
    beta: float
