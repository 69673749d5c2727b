"""Members' effects against textbook formulas on the input tables, and activities in Cypher."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from tests.support import simulated, studies

COLUMNS = ["effect", "statistic", "p", "q"]


def create_inputs(seed, prefix):
    """Return a cohort with two and three classes, batches, patients and missing values."""
    expression, samples = studies.create_study(seed, 90, prefix)
    rng = np.random.default_rng(seed)
    samples["plate"] = rng.choice(["x", "y"], len(samples))
    samples["cage"] = [f"{prefix}{index // 3}" for index in range(len(samples))]
    samples["kind"] = np.where(samples["size"] > 20, "b", "a")
    samples["grade"] = pd.qcut(samples["size"], 3, ["g1", "g2", "g3"]).astype(str)
    expression.loc[:, samples["plate"] == "y"] += 0.5
    expression.loc[simulated.MODULE[1]] = 16 - expression.loc[simulated.MODULE[1]]
    expression.iloc[::2] = expression.iloc[::2].mask(rng.random((60, len(samples))) < 0.03)
    return expression.astype(np.float32).astype(float), samples


INPUTS = frozendict({"effects-1": create_inputs(0, "E"), "effects-2": create_inputs(1, "F")})
EXPRESSION, SAMPLES = INPUTS["effects-1"]


@pytest.fixture(scope="module")
def discover_members(store, simulated_inputs, tmp_path_factory):
    """A function that returns a new run and its exported members."""
    for name, (expression, samples) in INPUTS.items():
        store.load_cohort(expression, name, samples=samples)
    directory = tmp_path_factory.mktemp("members")

    def discover_members(**options):
        source = {} if "scores" in options else {"cohort": "effects-1"}
        run = store.discover(**source | options, network="sim-net", permutations=0, top=3)
        file = store.export(run.run, "members", directory / f"{run.run}.tsv").file
        members = pd.read_table(file)
        assert len(members) == sum(item["size"] for item in run.subnetworks) > 0
        assert members["effect"].tolist() == pytest.approx(run.table["effects"].sum())
        return run, members

    return discover_members


def regress_genes(expression, response, design, groups=None):
    """Use the textbook formulas; with `groups`, the sandwich estimator CR1."""
    rows = []
    for _, values in expression.iterrows():
        y = values.dropna()
        x = design.assign(intercept=1, response=response).loc[y.index].to_numpy(float)
        inverse = np.linalg.inv(x.T @ x)
        coefficients = inverse @ x.T @ y
        residuals = y - x @ coefficients
        degrees = len(y) - x.shape[1]
        variance = inverse[-1, -1] * (residuals @ residuals) / degrees
        if groups is not None:
            sums = (residuals * (x @ inverse[-1])).groupby(groups).sum()
            variance = sums @ sums * len(sums) / (len(sums) - 1) * (len(y) - 1) / degrees
            degrees = len(sums) - 1
        t = coefficients[-1] / np.sqrt(variance)
        rows.append([coefficients[-1], t, 2 * stats.t.sf(abs(t), degrees)])
    table = pd.DataFrame(rows, expression.index, COLUMNS[:3])
    return table.assign(q=stats.false_discovery_control(table["p"]))


def standardize_genes(expression):
    values = expression.T.fillna(expression.T.mean())
    return ((values - values.mean()) / values.std()).T


def assert_effects_equal(members, expected):
    np.testing.assert_allclose(members[COLUMNS], expected.loc[members["gene"]], 1e-3, 1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {"label": "kind", "method": "active", "batch": "plate", "adjust": "age"},
        {"label": "kind", "method": "affinity"},
        {"label": "kind", "method": "cobalt", "alpha": 1.0},
        {"label": "grade", "method": "greedy", "mode": "all-vs-all"},
        {"label": "grade", "method": "signed", "group": "cage"},
        {"trait": "size", "method": "signed", "batch": "plate"},
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
def test_effects_match_least_squares(discover_members, options):
    run, members = discover_members(**options)
    design = SAMPLES[[options[key] for key in ("batch", "adjust") if key in options]]
    design = pd.get_dummies(design, drop_first=True) if len(design.columns) else design
    groups = SAMPLES[options["group"]] if "group" in options else None
    for target, rows in members.groupby("target", dropna=False):
        response = SAMPLES["size"] if "trait" in options else SAMPLES[run.label] == target
        assert_effects_equal(rows, regress_genes(EXPRESSION, response, design, groups))
    if run.method != "cobalt":  # its direction is that of the covered samples
        for item in run.subnetworks:
            directions = {"up" if effect > 0 else "down" for effect in item["effects"]}
            assert item["direction"] == (directions.pop() if len(directions) == 1 else None)
    if run.method == "affinity":
        assert set(members["target"]) == {"b"}


def test_effects_of_several_cohorts_are_standardized(discover_members):
    _, members = discover_members(cohort=list(INPUTS), label="kind")
    z = pd.concat([standardize_genes(expression) for expression, _ in INPUTS.values()], axis=1)
    samples = pd.concat([samples for _, samples in INPUTS.values()])
    design = pd.DataFrame({"is_first": samples.index.isin(SAMPLES.index)}, samples.index)
    assert_effects_equal(members, regress_genes(z, samples["kind"] == "b", design))


def compute_cox_loss(coefficients, x):
    """Return the negative log partial likelihood, with Efron's handling of ties."""
    hazards = np.exp(x @ coefficients)
    times = SAMPLES["years"].to_numpy()
    events = SAMPLES["dead"].to_numpy(bool)
    loss = -np.log(hazards[events]).sum()
    for time in set(times[events]):
        tied = hazards[events & (times == time)]
        loss += np.log(hazards[times >= time].sum() - np.arange(len(tied)) * tied.mean()).sum()
    return loss


def test_survival_effects_match_cox_models(discover_members):
    _, members = discover_members(survival="years,dead", adjust="age", method="signed")
    z = standardize_genes(EXPRESSION)
    age = standardize_genes(SAMPLES[["age"]].T).to_numpy()[0]
    for row in members[:4].itertuples():
        x = np.column_stack([z.loc[row.gene], age])
        expected = optimize.minimize(compute_cox_loss, [0, 0], args=(x,)).x[0]
        assert row.effect == pytest.approx(expected, abs=1e-4)
        null = np.array([0, *optimize.minimize(compute_cox_loss, [0], args=(x[:, 1:],)).x])
        compute_gradient = partial(
            optimize.approx_fprime, f=partial(compute_cox_loss, x=x), epsilon=1e-4
        )
        variance = np.linalg.inv(optimize.approx_fprime(null, compute_gradient, 1e-4))[0, 0]
        statistic = -compute_gradient(null)[0] * np.sqrt(variance)
        assert row.statistic == pytest.approx(statistic, abs=0.01)
        assert row.p == pytest.approx(2 * stats.norm.sf(abs(row.statistic)))


def test_effects_of_scores_are_z_scores(store, discover_members, unique_name):
    z = pd.Series(np.random.default_rng(0).normal(size=120), simulated.GENES)
    z[simulated.MODULE] -= 5
    store.load_scores(z.rename_axis("gene").reset_index(name="z"), unique_name)
    _, members = discover_members(scores=unique_name)
    p = 2 * stats.norm.sf(z.abs())
    expected = {"effect": z, "statistic": z, "p": p, "q": stats.false_discovery_control(p)}
    assert_effects_equal(members, pd.DataFrame(expected))


def test_cypher_reads_activities_and_numbers(store, discover_members):
    run, _ = discover_members(trait="size", where="site=left+right")
    rows = store.query(
        "MATCH (:Run {name: $run})-->({rank: 1})-[a:HAS_ACTIVITY]->()-->(s:Sample)"
        " WHERE s.age > 60 RETURN s.id AS id, a.values[s.position] AS value ORDER BY id",
        {"run": run.run},
    )
    expected = store.activity(run.run)["subnetwork_1"].reindex(SAMPLES.index[SAMPLES["age"] > 60])
    actual = pd.DataFrame(rows).set_index("id")["value"]
    pd.testing.assert_series_equal(actual, expected, check_names=False)
