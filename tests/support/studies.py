"""Simulated cohorts with survival, a trait and clinical covariates."""

import numpy as np

from netmark.data.preparation import CohortTables
from tests.support import simulated


def create_study(seed=0, sample_count=120, prefix="S", effect=1.0, age_effect=0.0):
    """Return expression and samples, in which `simulated.MODULE` raises the hazard and the trait.

    `age_effect` makes age drive both the module and the outcomes.
    """
    expression, samples = simulated.create_cohort(seed, sample_count, shift=0, prefix=prefix)
    rng = np.random.default_rng([seed, 1])
    program, age = rng.normal(size=(2, sample_count))
    expression.loc[simulated.MODULE] += 1.5 * program + 2 * age_effect * age
    risk = effect * program + age_effect * age
    event_times = rng.exponential(np.exp(-risk))
    censoring_times = rng.exponential(3, sample_count)
    samples["years"] = np.minimum(event_times, censoring_times).round(3)
    samples["dead"] = (event_times <= censoring_times).astype(int)
    samples["size"] = (20 + 3 * risk + rng.normal(size=sample_count)).round(2)
    samples["age"] = (60 + 10 * age).round(1)
    samples["site"] = rng.choice(["left", "right", "both"], sample_count)
    return expression, samples


def to_tables(expression, samples):
    """Return the tables as the store does: float32 values and a sample table of text."""
    return CohortTables(
        expression.astype(np.float32), samples.astype(object).fillna("").astype(str)
    )
