"""Validation of options. Invalid ones are refused before a connection is opened."""

import inspect
from annotationlib import Format
from typing import Literal

import pytest

from netmark import OptionError, Signed, Store
from netmark.docstrings import get_summary, parse_entries
from netmark.methods.registry import create_method
from netmark.options import (
    EvaluationOptions,
    ExecutionOptions,
    SampleSelection,
    SearchOptions,
    to_canonical_json,
)

STORE_METHODS = [
    name for name, _ in inspect.getmembers(Store, inspect.isfunction) if not name.startswith("_")
]


@pytest.fixture
def unconnected_store(tmp_path, monkeypatch):
    def fail_test(_):
        pytest.fail("The call connected to Neo4j before it validated its options.")

    monkeypatch.setattr(Store, "graph", property(fail_test))
    return Store(tmp_path)


@pytest.mark.parametrize(
    ("options_class", "name", "value"),
    [
        (SearchOptions, "top", True),
        (SearchOptions, "top", 0),
        (SearchOptions, "top", 2.5),
        (SearchOptions, "max_overlap", float("nan")),
        (SearchOptions, "permutations", -1),
        (SearchOptions, "seed", 2**32),
        (SearchOptions, "unknown", 1),
        (EvaluationOptions, "classifier", "forest"),
        (EvaluationOptions, "features", "some"),
        (EvaluationOptions, "folds", 1),
        (ExecutionOptions, "jobs", 0),
        (Signed, "hops", 0),
        (Signed, "max_size", 0),
        (Signed, "modules", 0),
    ],
)
def test_invalid_value_names_keyword(options_class, name, value):
    with pytest.raises(OptionError, match=f"`{name}`"):
        options_class(**{name: value})


def test_text_values_are_parsed():
    assert SearchOptions(top="ALL", seed="7") == SearchOptions(top=None, seed=7)


@pytest.mark.parametrize("where", ["site=x", ["site=x"], {"site": "x"}])
def test_condition_forms_serialize_equally(where):
    expected = to_canonical_json(SampleSelection(where=("site=x",)).model_dump())
    assert to_canonical_json(SampleSelection(where=where).model_dump()) == expected


def test_method_subclass_with_literal_field():
    class Variant(Signed):
        mode: Literal["fast", "exact"] = "fast"

    assert create_method(Variant(), {"mode": "exact"}) == Variant(mode="exact")
    with pytest.raises(OptionError, match="`mode`"):
        Variant(mode="other")


@pytest.mark.parametrize(
    ("method_name", "arguments"),
    [
        ("discover", ("cohort", "label", "network")),
        ("run", ("expression", "network", "label")),
        ("transformer", ("network", [])),
        ("evaluate", ("run",)),
        ("predict", ("run", "cohort")),
        ("compare", ("run", "other")),
        ("load_cohort", ("source",)),
        ("load_network", ("source",)),
    ],
)
def test_unknown_keyword_raises_type_error(unconnected_store, method_name, arguments):
    with pytest.raises(TypeError, match="'permutation'"):
        getattr(unconnected_store, method_name)(*arguments, permutation=5)


@pytest.mark.parametrize(
    ("keywords", "name"),
    [
        ({"protocol": "frozen"}, "on"),
        ({"classes": "a,b"}, "classes"),
        ({"where": "site=x"}, "where"),
        ({"batch": "site"}, "batch"),
        ({"label": "stage"}, "label"),
        ({"unrelated_ids": True}, "unrelated_ids"),
        ({"on": "other", "protocol": "nested"}, "protocol"),
        ({"on": "other", "control": "rewired"}, "control"),
        ({"on": "other", "folds": 3}, "folds"),
        ({"on": "other", "repeats": 3}, "repeats"),
    ],
)
def test_evaluation_option_without_effect_is_refused(unconnected_store, keywords, name):
    with pytest.raises(OptionError, match=f"`{name}`"):
        unconnected_store.evaluate("run", **keywords)


@pytest.mark.parametrize("keywords", [{"uri": "bolt://127.0.0.1:1"}, {"database": "other"}])
def test_home_excludes_options_of_another_server(tmp_path, keywords):
    with pytest.raises(OptionError, match=f"`{min(keywords)}`"):
        Store(tmp_path, **keywords)


@pytest.mark.parametrize("method_name", ["__init__", *STORE_METHODS])
def test_store_keywords_are_documented(method_name):
    method = getattr(Store, method_name)
    signature = inspect.signature(method, annotation_format=Format.STRING)
    entries = parse_entries(method)
    assert get_summary(method)
    assert list(entries) == list(signature.parameters)[1:]
    assert all(entries.values())
