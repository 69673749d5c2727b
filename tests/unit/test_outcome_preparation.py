"""From sample tables to survival, traits, covariates and combined cohorts."""

import numpy as np
import pandas as pd
import pytest

from netmark import DataError, OptionError
from netmark.data.combination import prepare_cohorts
from netmark.data.selection import filter_samples
from netmark.options import SampleSelection
from tests.support import simulated
from tests.support.studies import create_study, to_tables

SURVIVAL = {"survival": "years,dead"}


def prepare_study(label=None, columns=frozendict(), **options):
    expression, samples = create_study(sample_count=40)
    tables = to_tables(expression, samples.assign(**columns))
    return prepare_cohorts({"study": tables}, label, SampleSelection(**options))


@pytest.mark.parametrize(
    ("censored", "event"),
    [
        ("0.0", "1.0"),
        ("Alive", "Dead"),
        ("0:LIVING", "1:DECEASED"),
        ("FALSE", "TRUE"),
        ("no", "yes"),
        ("DiseaseFree", "Recurred/Progressed"),
    ],
)
def test_event_codings_are_equivalent(censored, event):
    columns = {"dead": lambda table: table["dead"].map({0: censored, 1: event})}
    actual = prepare_study(columns=columns, **SURVIVAL).dataset.outcome.events
    assert actual.tolist() == create_study(sample_count=40)[1]["dead"].astype(bool).tolist()


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"dead": lambda table: table["dead"] + 1}, SURVIVAL, "as 1 and 2"),
        ({"dead": "lost"}, SURVIVAL, "'lost'"),
        ({"dead": [1] * 3 + [0] * 37}, SURVIVAL, "3 events"),
        ({"years": [-1] + [2] * 39}, SURVIVAL, "negative time for sample 'S000'"),
        ({}, {"survival": "dead,years"}, "TIME,EVENT"),
        ({}, {"trait": "site"}, "needs numbers"),
        ({}, {"trait": "dead"}, "use `label`"),
        ({"vital": lambda table: table["dead"]}, SURVIVAL | {"adjust": "vital"}, "determines"),
        ({"days": lambda table: 365 * table["years"]}, SURVIVAL | {"adjust": "days"}, "determines"),
        ({"old": lambda table: table["age"] > 60}, {"label": "old", "adjust": "age"}, "determines"),
        ({"age": [">89", *range(39)]}, SURVIVAL | {"adjust": "age"}, "'>89'"),
        ({"sex": "F"}, SURVIVAL | {"adjust": "sex"}, "only one value"),
        ({"code": [f"c{i}" for i in range(40)]}, SURVIVAL | {"adjust": "code"}, "too many"),
    ],
)
def test_invalid_columns_are_refused(columns, options, message):
    with pytest.raises(DataError, match=message):
        prepare_study(columns=columns, **options)


def test_samples_without_a_covariate_are_counted():
    columns = {"age": lambda table: table["age"].mask(table.index < "S003")}
    prepared = prepare_study(columns=columns, adjust="age,site", **SURVIVAL)
    assert "Excluded 3 samples that have no age." in prepared.notes
    assert prepared.dataset.design.covariates.shape == (3, 37)


def test_survival_uses_one_sample_of_each_patient():
    prepared = prepare_study(columns={"patient": np.arange(40) // 2}, **SURVIVAL)
    assert prepared.dataset.sample_ids.tolist() == [f"S{index:03d}" for index in range(0, 40, 2)]


def test_event_within_excludes_samples_censored_earlier():
    columns = {"years": [1, 1, 5, 5, 9] * 8, "dead": [1, 0, 1, 0, 1] * 8}
    prepared = prepare_study(columns=columns, event_within=5, **SURVIVAL)
    assert prepared.dataset.outcome.class_names == ("event_free", "event")
    assert prepared.dataset.outcome.labels.tolist() == [1, 1, 0, 0] * 8


@pytest.mark.parametrize(
    ("label", "positive", "expected"),
    [("kind", "A", ("b", "a")), ("site", "left", ("not left", "left"))],
)
def test_positive_class_is_second(label, positive, expected):
    assert prepare_study(label, positive=positive).dataset.outcome.class_names == expected


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        (["age>50"], "bc"),
        (["age >= 50", "age<100"], "ab"),
        (["age!=50"], "bc"),
        (["size>2=yes"], "ad"),
        (["range=>50"], "bc"),
    ],
)
def test_where_compares_numbers(conditions, expected):
    columns = {
        "age": ["50", "61.5", "100", ""],
        "size>2": ["yes", "no", "no", "yes"],
        "range": ["<=50", ">50", ">50", ""],
    }
    assert (
        "".join(filter_samples(pd.DataFrame(columns, list("abcd")), conditions).index) == expected
    )


def create_cohorts():
    first, second, third = (create_study(seed, 40, prefix) for seed, prefix in enumerate("STU"))
    rare_genes = simulated.GENES[-2:]
    second_samples = second[1].rename(columns={"years": "months"}).replace({"kind": {"b": "case"}})
    second_samples["months"] *= 12
    return {
        "first": to_tables(*first),
        "second": to_tables(5 * second[0].drop(rare_genes) - 30, second_samples),
        "third": to_tables(third[0].drop(rare_genes[1]), third[1]),
    }


def test_cohorts_are_standardized_separately():
    selection = SampleSelection(rename="second:months=years", **SURVIVAL)
    dataset = prepare_cohorts(create_cohorts(), None, selection).dataset
    assert dataset.gene_ids.tolist() == simulated.GENES[:-1]
    for cohort in range(3):
        values = dataset.expression[:-1, dataset.design.cohorts == cohort]
        assert values.mean(axis=1) == pytest.approx(0, abs=1e-5)
        assert values.std(axis=1, ddof=1) == pytest.approx(1, abs=1e-5)


def test_where_may_name_a_value_of_only_some_cohorts():
    selection = SampleSelection(trait="size", where="kind!=case")
    prepared = prepare_cohorts(create_cohorts(), None, selection)
    assert np.bincount(prepared.dataset.design.cohorts).tolist() == [40, 20, 40]
    assert "second: Excluded 20 samples by `where`." in prepared.notes


def test_class_names_are_mapped_across_cohorts():
    with pytest.raises(DataError, match=r"Cohort 'first'.*`classes`"):
        prepare_cohorts(create_cohorts(), "kind", SampleSelection())
    prepared = prepare_cohorts(create_cohorts(), "kind", SampleSelection(classes="a,b=b+case"))
    assert prepared.dataset.outcome.labels.tolist() == [0, 1] * 60


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({}, OptionError, "Cohort 'second'.*`rename`"),
        ({"rename": "weeks=years"}, OptionError, "names no column"),
        ({"rename": "months=years", "event_within": 0.5}, DataError, "one time unit"),
    ],
)
def test_mismatched_cohorts_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        prepare_cohorts(create_cohorts(), None, SampleSelection(**SURVIVAL, **options))
