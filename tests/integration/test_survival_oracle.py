"""Survival statistics against R's survival package, on real cohorts with ties and strata."""

import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from netmark.outcomes.base import ALL_CLASSES
from netmark.outcomes.design import Design
from netmark.outcomes.survival import SurvivalOutcome

COHORTS = ("glioma_GSE4271", "glioma_GSE4412", "glioma_GSE43289")
GENES = ["CHI3L1", "IGFBP2", "TIMP1"]
R_SCRIPT = """
library(survival)
d <- read.delim(file("stdin"))
emit <- function(name, x) cat(sprintf("%s=[%s]\\n", name, toString(sprintf("%.15g", x))))
null <- coxph(Surv(time, event) ~ age + sex + strata(cohort), d)
emit("residuals", residuals(null))
for (gene in names(d)[6:8]) {
  d$x <- d[[gene]]
  model <- Surv(time, event) ~ x + age + sex + strata(cohort)
  emit(paste0("score ", gene), coxph(model, d, init = c(0, coef(null)), iter.max = 0)$score)
  emit(paste0("effect ", gene), summary(coxph(model, d))$coefficients["x", c(2, 3, 5)])
}
emit("c", concordance(Surv(time, event) ~ round(x) + strata(cohort), d, reverse = TRUE)$concordance)
curve <- survfit(Surv(time, event) ~ 1, d[d$x > 0, ])
emit("times", curve$time); emit("survival", curve$surv); emit("at_risk", curve$n.risk)
"""


@pytest.fixture(scope="module")
def table(data_directory):
    parts = []
    for index, name in enumerate(COHORTS):
        directory = data_directory / "data/cohorts" / name
        samples = pd.read_csv(directory / "samples.tsv", sep="\t", index_col=0)
        genes = pd.read_csv(directory / "expression.tsv.gz", sep="\t", index_col=0).loc[GENES].T
        columns = {
            "time": samples["os_months"].round(),  # whole months give many ties
            "event": samples["os_event"],
            "cohort": index,
            "age": samples["age"],
            "sex": (samples["sex"] == samples["sex"].iloc[0]).astype(int),
        }
        parts.append(pd.DataFrame(columns).join((genes - genes.mean()) / genes.std()))
    return pd.concat(parts).dropna()


@pytest.fixture(scope="module")
def expected(table, tmp_path_factory):
    if not shutil.which("Rscript"):
        pytest.skip("needs Rscript with the survival package")
    path = tmp_path_factory.mktemp("oracle") / "survival.R"
    path.write_text(R_SCRIPT)
    data = table.to_csv(sep="\t", index=False)
    output = subprocess.check_output(["Rscript", path], input=data, text=True)
    lines = (line.split("=") for line in output.splitlines())
    return {name: json.loads(values) for name, values in lines}


@pytest.fixture(scope="module")
def outcome(table):
    return SurvivalOutcome(table["time"].to_numpy(), table["event"].to_numpy(bool))


@pytest.fixture(scope="module")
def design(table):
    covariates = table[["age", "sex"]].to_numpy(float).T
    return Design.from_factors(len(table), batches=table["cohort"], covariates=covariates)


def test_martingale_residuals(outcome, design, expected):
    actual = outcome.compute_response(design, ALL_CLASSES)
    assert actual == pytest.approx(expected["residuals"], abs=1e-7)


def test_score_statistics(table, outcome, design, expected):
    actual = outcome.compute_statistics(table[GENES].to_numpy().T, design, ALL_CLASSES) ** 2
    assert actual == pytest.approx([expected[f"score {gene}"][0] for gene in GENES])


def test_hazard_ratios(table, outcome, design, expected):
    effects = outcome.estimate_effects(table[GENES].to_numpy().T, design, ALL_CLASSES)
    actual = np.column_stack(
        [np.exp(effects.estimates), effects.standard_errors, effects.compute_p()]
    )
    np.testing.assert_allclose(actual, [expected[f"effect {gene}"] for gene in GENES], rtol=1e-6)


def test_c_index(table, outcome, design, expected):
    scores = table[GENES[-1]].round().to_numpy()[None]
    actual = outcome.compute_concordance(scores, design.batches[None], np.ones_like(scores))
    assert actual == pytest.approx(expected["c"])


def test_kaplan_meier_curve(table, outcome, expected):
    curve = outcome.estimate_curves(table[GENES[-1]].to_numpy() > 0)[-1]
    for key in ("times", "survival", "at_risk"):
        assert curve[key] == pytest.approx(expected[key])
