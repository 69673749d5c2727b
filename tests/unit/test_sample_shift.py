"""The detection and removal of a shift of whole samples."""

import numpy as np
import pytest

from netmark.data.preparation import CohortTables, prepare_cohort
from netmark.data.sample_shift import check_sample_shift
from netmark.errors import DataError
from netmark.options import SampleSelection
from tests.support import simulated


def create_dataset(offsets, **selection):
    expression, samples = simulated.create_cohort()
    tables = CohortTables((expression + offsets).astype(np.float32), samples)
    return prepare_cohort(tables, "kind", SampleSelection(**selection)).dataset


@pytest.mark.parametrize("shift", [-1, 0.5])
def test_shift_with_class_is_rejected(shift):
    with pytest.raises(DataError, match=r"sample_shift='center'.*sample_shift='keep'"):
        check_sample_shift(create_dataset(np.tile([0, shift], 30)), "kind")


def test_shift_within_chance_is_accepted():
    dataset = create_dataset(np.repeat(np.linspace(-9, 9, 30), 2) + np.tile([0, 0.5], 30))
    class_b = dataset.outcome.get_strata() == 1
    differences = dataset.expression[:, class_b] - dataset.expression[:, ~class_b]
    assert (differences.mean(axis=1) > 0).mean() > 0.8
    check_sample_shift(dataset, "kind")


def test_centering_removes_any_offsets():
    offsets = np.tile([0, 2], 30) + np.random.default_rng(0).normal(size=60)
    centered = create_dataset(offsets, sample_shift="center")
    np.testing.assert_allclose(centered.z, create_dataset(0, sample_shift="center").z, atol=1e-4)
    check_sample_shift(centered, "kind")
