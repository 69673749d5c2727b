"""Protein-interaction subnetworks that mark a disease outcome. Start with `netmark.Store`."""

from netmark.errors import (
    ConflictError,
    DataError,
    InputError,
    NetmarkError,
    NotFoundError,
    OptionError,
    QueryError,
    ResourceError,
    SampleSizeError,
    ServerError,
)
lazy from netmark.methods.active import Active
lazy from netmark.methods.affinity import Affinity
lazy from netmark.methods.cobalt import Cobalt
lazy from netmark.methods.greedy import Greedy
lazy from netmark.methods.signed import Signed
lazy from netmark.model.transformer import SubnetworkTransformer
lazy from netmark.results import Result
lazy from netmark.store import Store

__version__ = "0.4.0"
__all__ = [
    "Active",
    "Affinity",
    "Cobalt",
    "ConflictError",
    "DataError",
    "Greedy",
    "InputError",
    "NetmarkError",
    "NotFoundError",
    "OptionError",
    "QueryError",
    "ResourceError",
    "Result",
    "SampleSizeError",
    "ServerError",
    "Signed",
    "Store",
    "SubnetworkTransformer",
]
