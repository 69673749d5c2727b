"""Selecting samples, classes, groups and genes, and the independence of two cohorts."""

import numpy as np
import pandas as pd
import pytest

from netmark.data.independence import check_groups_disjoint, check_samples_disjoint
from netmark.data.preparation import CohortTables, prepare_cohort
from netmark.errors import DataError, OptionError
from netmark.options import SampleSelection
from tests.support import simulated

RECEPTOR_LABELS = np.repeat(["ER+", "ER-", "HER2+", "None", ""], 4)
ALTERNATING_LABELS = list("ab") * 10


def prepare_samples(labels, values=None, columns=frozendict(), **selection):
    """Prepare a cohort of genes A, B and C, whose column `site` alternates between x and y."""
    samples = pd.DataFrame({"Kind": labels, "site": list("xy") * (len(labels) // 2), **columns})
    samples.index = samples.index.map("S{:02d}".format)
    if values is None:
        values = np.random.default_rng(0).normal(size=(3, len(labels)))
    tables = CohortTables(pd.DataFrame(values, list("ABC"), samples.index), samples)
    return prepare_cohort(tables, "kind", SampleSelection(**selection))


@pytest.mark.parametrize(
    ("selection", "class_names", "sample_count"),
    [
        ({}, ("ER+", "ER-", "HER2+", "None"), 16),
        ({"classes": "er-, ER+"}, ("ER+", "ER-"), 8),
        ({"classes": "pos=ER++HER2+,neg=ER-"}, ("neg", "pos"), 12),
        (
            {"classes": {"pos": ["ER+", "HER2+"], "neg": "None"}, "where": "site=x"},
            ("neg", "pos"),
            6,
        ),
        ({"where": ["site=x+y", "kind=ER++None"]}, ("ER+", "None"), 8),
    ],
)
def test_classes_and_conditions_select_samples(selection, class_names, sample_count):
    dataset = prepare_samples(RECEPTOR_LABELS, **selection).dataset
    assert dataset.outcome.class_names == class_names
    assert len(dataset.sample_ids) == sample_count


@pytest.mark.parametrize(
    ("selection", "error_class"),
    [
        ({"classes": "ER+,ER+"}, OptionError),
        ({"classes": "ER+,absent"}, OptionError),
        ({"where": "site"}, OptionError),
        ({"group": "absent"}, OptionError),
        ({"where": "kind=ER+"}, DataError),
        ({"where": ["site=x", "site=y"]}, DataError),
    ],
)
def test_invalid_selection_is_refused(selection, error_class):
    with pytest.raises(error_class):
        prepare_samples(RECEPTOR_LABELS, **selection)


def test_constant_and_incomplete_genes_are_dropped_with_notes():
    values = np.random.default_rng(0).normal(size=(3, 40))
    values[0] = 7
    values[1, :5] = np.nan
    values[2, 0] = np.nan
    prepared = prepare_samples(np.repeat(["a", "b"], 20), values)
    assert prepared.dataset.gene_ids.tolist() == ["C"]
    assert sum("1 gene" in note for note in prepared.notes) == 2


def test_batch_that_determines_class_is_refused():
    with pytest.raises(DataError, match="'site'"):
        prepare_samples(ALTERNATING_LABELS, batch="site")


def test_batches_are_centered():
    expression = prepare_samples(np.repeat(["a", "b"], 10), batch="site").dataset.expression
    assert expression[:, ::2].mean(axis=1) == pytest.approx(expression[:, 1::2].mean(axis=1))


@pytest.mark.parametrize(
    "column", ["case", "Patient ID", "participant", "case_submitter_id", "bcr_patient_barcode"]
)
def test_patient_column_groups_samples(column):
    patients = [f"P{index // 2}" for index in range(20)]
    prepared = prepare_samples(ALTERNATING_LABELS, columns={column: patients})
    assert prepared.group == column
    assert prepared.dataset.design.groups.tolist() == [index // 2 for index in range(20)]
    assert any(column in note for note in prepared.notes)


@pytest.mark.parametrize(
    ("values", "selection"),
    [
        pytest.param(["yes", "no"] * 10, {}, id="case-control-status"),
        pytest.param([f"P{index}" for index in range(20)], {}, id="no-repeats"),
        pytest.param([f"P{index // 2}" for index in range(20)], {"group": "none"}, id="disabled"),
    ],
)
def test_case_column_without_grouping(values, selection):
    assert prepare_samples(ALTERNATING_LABELS, columns={"case": values}, **selection).group is None


def test_shared_sample_ids_need_unrelated_ids():
    training = simulated.create_cohort()[0]
    validation = simulated.create_cohort(seed=1)[0]
    with pytest.raises(DataError, match="`unrelated_ids=True`"):
        check_samples_disjoint(training, validation, unrelated_ids=False)
    check_samples_disjoint(training, validation, unrelated_ids=True)


@pytest.mark.parametrize("scale", [1, 0.5])
def test_renamed_duplicate_samples_are_refused(scale):
    training = simulated.create_cohort()[0]
    with pytest.raises(DataError, match="60 samples"):
        check_samples_disjoint(training, scale * training.add_prefix("copy"), unrelated_ids=True)


def test_shared_groups_are_refused():
    with pytest.raises(DataError, match="P2"):
        check_groups_disjoint(pd.Series(["P1", "P2"]), pd.Series(["P2", "P3"]))
