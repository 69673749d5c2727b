"""Any method as a scikit-learn transformer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from netmark.data.dataset import Dataset
from netmark.data.outcomes import parse_survival
from netmark.defaults import DEFAULT_MAX_OVERLAP, DEFAULT_SEED, DEFAULT_TOP
from netmark.errors import DataError, OptionError
from netmark.kernels.arrays import Bitsets, FloatArray, IntArray
from netmark.kernels.bitsets import create_full_sets
from netmark.methods.base import AnyMethod, Topology
from netmark.methods.registry import create_method
from netmark.model.features import SubnetworkFeatures
from netmark.model.fitting import fit_model
from netmark.model.search import SubnetworkSearch
from netmark.options import SearchOptions
from netmark.outcomes.base import Outcome
from netmark.outcomes.categorical import CategoricalOutcome
from netmark.outcomes.continuous import ContinuousOutcome
from netmark.outcomes.design import Design
from netmark.outcomes.survival import SurvivalOutcome

METHOD_PREFIX = "method__"
NETWORK_FREE_METHOD = "signed"  # the default method needs interactions
NO_NETWORK_MESSAGE = "This method needs a network. Create it with `Store.transformer()`."

type OutcomeKind = Literal["classes", "survival", "trait"]


@dataclass(frozen=True, eq=False)
class GeneAlignment:
    """How the columns of X map to the genes of a network. It is immutable, so clones share it."""

    columns: Sequence[str]
    column_gene_ids: pd.Index  # the gene id of each column
    gene_ids: pd.Index  # the distinct genes that are in the network
    topology: Topology  # of `gene_ids`

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<{len(self.gene_ids):,} genes in the network>"


@dataclass(frozen=True)
class CompleteTopology:
    """No network: every gene is in reach of every other, and none is a hub."""

    gene_count: int

    def get_degrees(self) -> IntArray:
        return np.zeros(self.gene_count, np.int64)

    def get_adjacency(self) -> sp.csr_array:
        raise OptionError(NO_NETWORK_MESSAGE)

    def get_communities(self) -> IntArray:
        raise OptionError(NO_NETWORK_MESSAGE)

    def get_neighborhoods(self, hops: int | None) -> Bitsets:
        return create_full_sets(self.gene_count)

    def count_index_entries(self) -> int:
        return 0

    def get_index(self, name: str) -> sp.csr_array:
        raise OptionError(NO_NETWORK_MESSAGE)


class SubnetworkTransformer(TransformerMixin, BaseEstimator):
    """Map samples x genes to samples x subnetworks; `fit` runs the search.

    Create it with `Store.transformer`. It holds no connection, so it can be pickled. The
    parameters of the method are tunable as `method__hops`, `method__alpha` and so on.

    Args:
        method: A method's name, or an instance such as `Cobalt(hops=2)`.
        alignment: The network and the genes of X. Without it the search is network-free, and the
            default method is signed.
        top: The number of subnetworks to keep of each class and direction, or None for all.
        max_overlap: Drop a subnetwork with this Jaccard overlap with a better one.
        seed: The seed of tie-breaking noise.
        outcome: What y is. By default two columns (time, event) are survival, numbers with
            fractions a trait, and anything else classes.

    Attributes:
        subnetworks_: The gene ids of each subnetwork, best first.
    """

    def __init__(
        self,
        method: AnyMethod | str | None = None,
        alignment: GeneAlignment | None = None,
        top: int | None = DEFAULT_TOP,
        max_overlap: float = DEFAULT_MAX_OVERLAP,
        seed: int = DEFAULT_SEED,
        outcome: OutcomeKind | None = None,
    ) -> None:
        self.method = method
        self.alignment = alignment
        self.top = top
        self.max_overlap = max_overlap
        self.seed = seed
        self.outcome = outcome

    def get_params(self, deep: bool = True) -> dict[str, object]:
        parameters: dict[str, object] = super().get_params(deep)
        if deep and not isinstance(self.method, str | None):
            parameters |= {
                METHOD_PREFIX + k: v for k, v in getattr(self.method, "__dict__", {}).items()
            }
        return parameters

    def set_params(self, **parameters: object) -> Self:
        method_parameters = {
            name.removeprefix(METHOD_PREFIX): parameters.pop(name)
            for name in list(parameters)
            if name.startswith(METHOD_PREFIX)
        }
        super().set_params(**parameters)
        if method_parameters:
            self.method = self._create_method(method_parameters)
        return self

    def fit(self, X: ArrayLike, y: ArrayLike | None) -> Self:
        method = self._create_method({})
        options = SearchOptions(top=self.top, max_overlap=self.max_overlap, seed=self.seed)
        if y is None:
            raise DataError("The transformer requires y to be passed, but the target y is None.")
        values = validate_data(self, X, ensure_all_finite="allow-nan", ensure_min_samples=2)
        check_consistent_length(values, y)
        self.alignment_ = self._get_alignment()
        outcome = _encode_outcome(y, self.outcome)
        method.check_outcome(outcome)
        gene_ids = self.alignment_.gene_ids
        sample_ids = pd.RangeIndex(len(values))
        design = Design.from_factors(len(values))
        dataset = Dataset(self._average_genes(values), gene_ids, sample_ids, outcome, design)
        neighborhoods = method.fetch_neighborhoods(self.alignment_.topology)
        search = SubnetworkSearch(method, options, gene_ids, neighborhoods)
        subnetworks = search.create_task(dataset).find_subnetworks()
        features = SubnetworkFeatures.fit(dataset, method, subnetworks, gene_ids)
        self.model_ = fit_model(dataset, features, None, options.seed)
        self.subnetworks_ = [
            gene_ids[subnetworks.get_members(index)].tolist() for index in range(len(subnetworks))
        ]
        return self

    def transform(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, ensure_all_finite="allow-nan")
        return self.model_.transform(self._average_genes(values), self.alignment_.gene_ids).T

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        ranks = range(1, len(self.subnetworks_) + 1)
        return np.array([f"subnetwork_{rank}" for rank in ranks], object)

    def _create_method(self, parameters: Mapping[str, object]) -> AnyMethod:
        is_network_free = self.method is None and self.alignment is None
        return create_method(NETWORK_FREE_METHOD if is_network_free else self.method, parameters)

    def _get_alignment(self) -> GeneAlignment:
        names = getattr(self, "feature_names_in_", None)
        if self.alignment is None:
            ids = pd.RangeIndex(self.n_features_in_) if names is None else pd.Index(names)
            return GeneAlignment(list(ids), ids, ids, CompleteTopology(len(ids)))
        columns = list(self.alignment.columns)
        if self.n_features_in_ != len(columns) or (names is not None and list(names) != columns):
            raise DataError(
                f"X must be samples x genes, with the {len(columns)} genes that the transformer"
                " was created for, in the same order."
            )
        return self.alignment

    def _average_genes(self, values: FloatArray) -> FloatArray:
        """Return genes x samples, averaging the columns of one gene."""
        columns = pd.DataFrame(values.T, self.alignment_.column_gene_ids, dtype=np.float64)
        if columns.index.has_duplicates:
            columns = columns.groupby(level=0).mean()
        return np.array(columns.loc[self.alignment_.gene_ids], order="C")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        return tags


def _encode_outcome(y: ArrayLike, kind: OutcomeKind | None) -> Outcome:
    """By default two columns or fields are survival, fractions a trait, and the rest classes."""
    array = np.asarray(y)
    if array.dtype.names or (array.ndim == 2 and array.shape[1] == 2) or kind == "survival":
        return _encode_survival(pd.DataFrame(y))
    values = check_array(
        column_or_1d(array, warn=True), ensure_2d=False, dtype=None, input_name="y"
    )
    if kind == "trait" or (kind is None and type_of_target(values) == "continuous"):
        return ContinuousOutcome(values.astype(np.float64))
    check_classification_targets(values)
    classes, labels = np.unique(values, return_inverse=True)
    if len(classes) < 2:
        raise DataError("y has one class; a search needs two or more.")
    return CategoricalOutcome(labels, tuple(map(str, classes)))


def _encode_survival(table: pd.DataFrame) -> SurvivalOutcome:
    """The columns are time and event, unless the first is boolean, as in scikit-survival."""
    if table.shape[1] != 2 or table.isna().any(axis=None):
        raise DataError("For survival, y needs the two columns time and event, without gaps.")
    if pd.api.types.is_bool_dtype(table.iloc[:, 0]):
        table = table.iloc[:, ::-1]
    times, events = parse_survival(table.astype(str))
    return SurvivalOutcome(times.to_numpy(), events.to_numpy())
