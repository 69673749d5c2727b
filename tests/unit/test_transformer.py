"""The scikit-learn transformer on an in-memory network."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from netmark import Cobalt, DataError, Greedy, OptionError, SubnetworkTransformer
from netmark.model.transformer import GeneAlignment
from tests.support import simulated
from tests.support.datasets import get_simulated_topology

EXPRESSION, SAMPLES = simulated.create_cohort(shift=0.7)
X = EXPRESSION.T
LABELS = SAMPLES["kind"]


def create_transformer(method, columns=simulated.GENES, column_gene_ids=simulated.GENES):
    gene_ids = pd.Index(simulated.GENES)
    alignment = GeneAlignment(
        columns, pd.Index(column_gene_ids), gene_ids, get_simulated_topology()
    )
    return SubnetworkTransformer(method, alignment, top=3)


def score_method(method):
    pipeline = make_pipeline(create_transformer(method), LogisticRegression())
    return cross_val_score(pipeline, X, LABELS, cv=2, scoring="neg_log_loss").mean()


@parametrize_with_checks([SubnetworkTransformer("greedy"), SubnetworkTransformer()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("parameter", "values", "methods"),
    [
        ("method", ["greedy", "affinity", Cobalt(hops=1)], ["greedy", "affinity", Cobalt(hops=1)]),
        ("method__hops", [1, 3], [Cobalt(hops=1), Cobalt(hops=3)]),
    ],
)
def test_grid_search_fits_each_candidate(parameter, values, methods):
    pipeline = make_pipeline(create_transformer("cobalt"), LogisticRegression())
    grid = {f"subnetworktransformer__{parameter}": values}
    search = GridSearchCV(pipeline, grid, cv=2, scoring="neg_log_loss", error_score="raise")
    scores = search.fit(X, LABELS).cv_results_["mean_test_score"]
    assert scores == pytest.approx(list(map(score_method, methods)))
    assert len(set(scores)) == len(values)


def test_set_params_does_not_change_clones():
    original = create_transformer(Greedy(hops=2))
    changed = clone(original).set_params(method__hops=1)
    assert original.get_params()["method__hops"] == 2
    assert changed.method == Greedy(hops=1)


def test_invalid_method_parameter_is_refused():
    with pytest.raises(OptionError, match="`beta`"):
        create_transformer("greedy").set_params(method__beta=0.5)


def test_repeated_genes_are_averaged():
    noise = np.random.default_rng(0).normal(0, 3, len(X))
    repeated = X.assign(SIM000=X["SIM000"] + noise, probe=X["SIM000"] - noise)
    transformer = create_transformer("signed", list(repeated), [*simulated.GENES, "SIM000"])
    expected = create_transformer("signed").fit_transform(X, LABELS)
    np.testing.assert_allclose(transformer.fit_transform(repeated, LABELS), expected, atol=1e-9)
    assert any("SIM000" in members for members in transformer.subnetworks_)


def test_feature_names_are_numbered_by_rank():
    transformer = create_transformer("greedy").set_output(transform="pandas")
    columns = transformer.fit_transform(X, LABELS).columns
    assert columns.tolist() == ["subnetwork_1", "subnetwork_2", "subnetwork_3"]


def test_reordered_columns_are_refused():
    with pytest.raises(DataError):
        create_transformer("greedy").fit(X.iloc[:, ::-1], LABELS)
