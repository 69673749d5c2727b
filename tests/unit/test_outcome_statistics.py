"""Regression, pooling, predictors and cross-validation for survival and traits."""

import copy

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Ridge

from netmark.data.combination import prepare_cohorts
from netmark.execution.executor import Executor
from netmark.methods.active import Active
from netmark.methods.signed import Signed
from netmark.model.search import SubnetworkSearch
from netmark.options import SampleSelection, SearchOptions
from netmark.outcomes.base import ALL_CLASSES, HeldOutPredictions
from netmark.outcomes.continuous import ContinuousOutcome
from netmark.outcomes.cox import CoxModel
from netmark.outcomes.design import Design
from netmark.outcomes.linear_predictor import SHRUNK_PENALTY, LinearPredictor
from netmark.outcomes.regression import Effects, estimate_slopes, pool_effects
from netmark.outcomes.survival import SurvivalOutcome
from netmark.statistics.cross_validation import ModelComparison
from netmark.statistics.permutation_tests import run_permutation_tests
from tests.support import simulated
from tests.support.studies import create_study, to_tables
from tests.support.topology import ArrayTopology

OUTCOMES = [{"survival": "years,dead"}, {"trait": "size"}]


def create_dataset(selection, **study_options):
    tables = to_tables(*create_study(**study_options))
    return prepare_cohorts({"study": tables}, None, SampleSelection(**selection)).dataset


def create_search(method, dataset):
    topology = ArrayTopology(simulated.create_network(), dataset.gene_ids)
    neighborhoods = method.fetch_neighborhoods(topology)
    return SubnetworkSearch(method, SearchOptions(permutations=19), dataset.gene_ids, neighborhoods)


def find_significant_genes(method, dataset):
    task = create_search(method, dataset).create_task(dataset)
    tested = run_permutation_tests(task, task.find_subnetworks(), Executor()).subnetworks
    significant = tested.select_indices(np.flatnonzero(tested.attributes["significant"]))
    return set(dataset.gene_ids[significant.members])


def test_cox_score_equals_the_log_rank_test():
    rng = np.random.default_rng(0)
    times = rng.exponential(size=50)
    events, in_group = rng.random((2, 50)) < 0.6
    groups = [
        stats.CensoredData.right_censored(times[mask], ~events[mask])
        for mask in (in_group, ~in_group)
    ]
    model = CoxModel(times, events, np.zeros(50, int))
    actual = model.compute_score_statistics(in_group[None] * 1.0, np.zeros((0, 50)))
    assert actual == pytest.approx([stats.logrank(*groups).statistic])


def test_c_index_counts_comparable_pairs():
    outcome = SurvivalOutcome(np.array([1.0, 2, 2, 2, 3]), np.array([1, 1, 1, 0, 0], bool))
    scores = np.array([[5.0, 1, 3, 3, 2]])
    actual = outcome.compute_concordance(scores, np.zeros((1, 5), int), np.ones((1, 5)))
    assert actual == pytest.approx([(4 + 0 + 1.5) / 8])


def test_slopes_equal_scipy():
    values, (trait,) = np.split(np.random.default_rng(0).normal(size=(4, 30)), [3])
    effects = estimate_slopes(values, trait, Design.from_factors(30))
    expected = stats.linregress(np.tile(trait, (3, 1)), values, axis=1)
    assert effects.estimates == pytest.approx(expected.slope)
    assert effects.compute_p() == pytest.approx(expected.pvalue)


def test_repeated_samples_do_not_shrink_the_standard_error():
    values, trait = np.random.default_rng(0).normal(size=(2, 200))
    single = estimate_slopes(values[None], trait, Design.from_factors(200))
    groups = np.repeat(np.arange(200), 4)
    repeated = estimate_slopes(
        values[None, groups], trait[groups], Design.from_factors(800, groups)
    )
    assert repeated.standard_errors == pytest.approx(single.standard_errors, rel=0.15)


def test_pooling_weights_by_inverse_variance():
    pooled = pool_effects(
        [Effects(np.array([1.0]), np.array([1.0])), Effects(np.array([6.0]), np.array([2.0]))]
    )
    assert pooled.effects.estimates == pytest.approx([2])
    assert pooled.effects.standard_errors == pytest.approx([0.8**0.5])
    assert pooled.i_squared == pytest.approx([0.8])
    assert pooled.heterogeneity_p == pytest.approx([stats.chi2.sf(5, 1)])


@pytest.mark.parametrize("feature_count", [5, 60])
def test_linear_predictor_equals_ridge(feature_count):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(feature_count, 30))
    response = rng.normal(size=30)
    predictor = LinearPredictor.fit(
        "shrunk", features, response - response.mean(), Design.from_factors(30)
    )
    expected = Ridge(SHRUNK_PENALTY * features.var(axis=1).sum()).fit(features.T, response)
    assert predictor.linear == pytest.approx(expected.coef_)
    assert np.median(predictor.predict(features)) == pytest.approx(0)


def test_tuned_penalty_does_not_interpolate_noise_within_batches():
    rng = np.random.default_rng(0)
    design = Design.from_factors(60, batches=np.arange(60) % 4)
    features = design.residualize_rows(rng.normal(size=(500, 60)))
    response = design.residualize_rows(rng.normal(size=60))
    fitted = LinearPredictor.fit("logistic", features, response, design).predict(features)
    assert fitted.std() < 0.7 * response.std()


def test_correlation_ignores_offsets_between_folds():
    trait, noise = np.random.default_rng(0).normal(size=(2, 40))
    folds = np.arange(40) % 2
    trait = trait - np.array([trait[folds == fold].mean() for fold in folds])
    scores = trait + noise - np.array([noise[folds == fold].mean() for fold in folds])
    predictions = HeldOutPredictions({"nested": (scores + 9 * folds)[None, :, None]}, folds[None])
    metrics = ContinuousOutcome(trait).compute_metrics(
        predictions, Design.from_factors(40), "nested", 0
    )
    assert metrics["nested"]["correlation"] == pytest.approx(np.corrcoef(scores, trait)[0, 1])


@pytest.mark.parametrize("selection", OUTCOMES)
@pytest.mark.parametrize("method", [Active(), Signed()], ids=lambda method: method.name)
def test_planted_module_is_significant(method, selection):
    genes = find_significant_genes(method, create_dataset(selection))
    assert len(genes & set(simulated.MODULE)) >= 4


@pytest.mark.parametrize("selection", OUTCOMES)
def test_adjustment_removes_a_confounded_module(selection):
    options = {"effect": 0, "age_effect": 1.5}
    assert find_significant_genes(Signed(), create_dataset(selection, **options))
    assert not find_significant_genes(
        Signed(), create_dataset(selection | {"adjust": "age"}, **options)
    )


@pytest.mark.parametrize("selection", OUTCOMES)
def test_permuted_residuals_are_orthogonal_to_covariates(selection):
    dataset = create_dataset(selection | {"adjust": "age,site"}, age_effect=1)
    permuted = dataset.outcome.permute_samples(np.arange(120)[::-1], dataset.design)
    ((target, response),) = permuted.compute_contrasts(dataset.design)
    original = dataset.outcome.compute_response(dataset.design, ALL_CLASSES)
    assert dataset.design.covariates @ response == pytest.approx(0, abs=1e-8)
    assert np.corrcoef(response, original[::-1])[0, 1] > 0.9
    assert target == ALL_CLASSES


@pytest.mark.parametrize("selection", OUTCOMES)
@pytest.mark.parametrize("method", [Active(), Signed()], ids=lambda method: method.name)
def test_held_out_sample_changes_no_other_prediction_of_its_fold(method, selection):
    dataset = create_dataset(selection | {"adjust": "age"})
    comparison = ModelComparison({"nested": create_search(method, dataset)}, 5, "shrunk", 0)
    before = comparison.cross_validate(dataset, 3, 1, Executor())
    changed = copy.deepcopy(dataset)
    changed.expression[:, 0] = 99
    changed.design.covariates[:, 0] = 5
    if "survival" in selection:
        changed.outcome.times[0] += 50
    else:  # the trait stays on its side of the median, so the folds do not change
        changed.outcome.values[0] += 50 * np.sign(
            changed.outcome.values[0] - np.median(changed.outcome.values)
        )
    after = comparison.cross_validate(changed, 3, 1, Executor())
    others = np.flatnonzero(before.folds[0] == before.folds[0, 0])[1:]
    np.testing.assert_equal(
        dict(after.select_samples(others).values), dict(before.select_samples(others).values)
    )
