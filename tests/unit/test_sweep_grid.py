"""The combinations of a sweep, and the validation of their options."""

import pytest

from netmark import Greedy, OptionError, Store


@pytest.fixture
def list_options(monkeypatch):
    """A function that returns the options of each row of a sweep, without running it."""
    monkeypatch.setattr("netmark.workflows.database.open_store", lambda _: None)
    monkeypatch.setattr("netmark.workflows.sweep.run_sweep", lambda _, request: request)

    def list_options(vary, **options):
        request = Store().sweep("cohort", "kind", "net", vary=vary, **options)
        return [combination.options for combination in request.combinations]

    return list_options


def test_parameters_apply_to_their_methods(list_options):
    vary = ["method=active,COBALT,greedy", "hops=1,none,1", "--max-size=5"]
    assert list_options(vary, alpha=1.5) == [
        {"method": "active", "max_size": 5},
        {"method": "cobalt", "hops": 1},
        {"method": "cobalt", "hops": None},
        {"method": "greedy", "hops": 1, "max_size": 5},
        {"method": "greedy", "hops": None, "max_size": 5},
    ]


def test_beta_applies_to_linear_combination_of_index(list_options):
    vary = {"index": [None, "jaccard"], "combination": ["product", "linear"], "beta": [0.25, 0.75]}
    assert list_options(vary, method="affinity") == [
        {"index": None},
        {"index": "jaccard", "combination": "product"},
        {"index": "jaccard", "combination": "linear", "beta": 0.25},
        {"index": "jaccard", "combination": "linear", "beta": 0.75},
    ]


def test_folds_and_cohorts_apply_to_their_protocols(list_options):
    assert list_options(["protocol=nested,frozen", "on=x,y", "folds=3"]) == [
        {"protocol": "nested", "folds": 3},
        {"protocol": "frozen", "on": "x"},
        {"protocol": "frozen", "on": "y"},
    ]


def test_quoted_values_and_method_instances(list_options):
    assert list_options('adjust=none, "age,site"') == [
        {"adjust": None},
        {"adjust": ["age", "site"]},
    ]
    assert list_options({"method": [Greedy(), Greedy(hops=2)]}) == [
        {"method": "greedy"},
        {"method": "greedy(hops=2)"},
    ]


@pytest.mark.parametrize(
    ("vary", "options", "expected_name"),
    [
        ([], {}, "`vary`"),
        ("top", {}, "`vary`"),
        ("top=1,,2", {}, "`vary`"),
        ("jobs=1,2", {}, "'jobs'"),
        ({"top": 5}, {}, "`top`"),
        ("top=1,2", {"top": 3}, "`top`"),
        (["top=1", "top=2"], {}, "`top`"),
        ("top=5,0", {}, "`top`"),
        ("hops=1,2", {}, "`hops`"),
        ("method=active,cobalt", {"beta": 0.3}, "`beta`"),
        ("beta=0.2,0.3", {"method": "affinity"}, "`beta`"),
        ("method=cobalt,affinity", {"alpha": 2}, "`alpha`"),
        ("features=1,significant", {}, "`permutations`"),
        ("folds=2,3", {"on": "other"}, "`folds`"),
        ("top=1,2", {"on_label": "kind"}, "`on_label`"),
        ("top=1,2", {"on": "other", "on_survival": "years"}, "`on_survival`"),
    ],
)
def test_invalid_options_are_refused(list_options, vary, options, expected_name):
    with pytest.raises(OptionError, match=expected_name):
        list_options(vary, **options)
