"""The exceptions that netmark raises for errors that the user can correct."""

from netmark_loaders.errors import InputError as InputError
from netmark_loaders.errors import NetmarkError as NetmarkError


class OptionError(NetmarkError):
    """An option has an invalid value, contradicts another, or would have no effect."""


class DataError(NetmarkError):
    """The selected samples, genes or outcome do not support the requested analysis."""


class SampleSizeError(DataError):
    """There are too few samples for a meaningful evaluation."""


class NotFoundError(NetmarkError):
    """The store has no record, or the network no gene, of the requested name."""


class ConflictError(NetmarkError):
    """The operation would overwrite or delete data that exists or is in use."""


class QueryError(NetmarkError):
    """Neo4j rejected a Cypher query."""


class ServerError(NetmarkError):
    """Neo4j or a Dask scheduler cannot be started, reached or used."""


class ResourceError(NetmarkError):
    """There is not enough memory or disk space, or an optional dependency is not installed."""
