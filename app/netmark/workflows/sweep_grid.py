"""From the options of a sweep to a validated request for each combination."""

import copy
import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

from netmark.errors import NetmarkError, OptionError
from netmark.methods.affinity import Affinity
from netmark.methods.base import AnyMethod
from netmark.methods.parameters import MethodParameters
from netmark.methods.registry import create_method
from netmark.options import (
    EvaluationOptions,
    ExecutionOptions,
    SampleSelection,
    SearchOptions,
    to_canonical_json,
    to_names,
)
from netmark.results import JsonObject
from netmark.workflows.discover import DiscoveryRequest
from netmark.workflows.evaluate import EvaluationPlan, EvaluationRequest

type Arguments = Mapping[str, Any]  # by the keywords of `Store.sweep`
type Variations = str | Sequence[str] | Mapping[str, Iterable[object]]

# With the prefix on_, these keywords of `Store.evaluate` describe the cohorts of `on`.
VALIDATION_KEYWORDS = (
    *("label", "survival", "event_within", "trait", "positive"),
    *("rename", "classes", "where", "group", "batch"),
)
VALIDATION_OPTIONS = ("on", *(f"on_{name}" for name in VALIDATION_KEYWORDS))
VARIABLE_OPTIONS = (
    *("cohort", "label", "network", "method", "control"),
    *MethodParameters.__optional_keys__,
    *SampleSelection.model_fields,
    *SearchOptions.model_fields.keys() - {"sequential"},
    *EvaluationOptions.model_fields,
    *VALIDATION_OPTIONS,
)
OPTIONS_WITH_NONE_TEXT = ("group", "on_group")  # None would select their default instead


@dataclass(frozen=True)
class Combination:
    options: JsonObject  # the varied ones that apply to it
    cohorts: tuple[str, ...]
    network: str
    discovery: DiscoveryRequest
    evaluation: EvaluationRequest
    plan: EvaluationPlan

    def describe_training_samples(self) -> JsonObject:
        return {
            "cohorts": sorted(self.cohorts),
            "label": self.discovery.label,
            "samples": self.discovery.samples.model_dump(),
            "unrelated_ids": self.discovery.unrelated_ids,
        }

    def describe_validation_samples(self) -> JsonObject:
        return {
            "on": sorted(self.evaluation.on),
            "label": self.evaluation.label,
            "samples": self.evaluation.samples.model_dump(),
            "unrelated_ids": self.evaluation.unrelated_ids,
        }

    def describe_search(self) -> JsonObject:
        """Return all that determines the run, apart from the content of the inputs."""
        return self.describe_training_samples() | {
            "network": self.network,
            "method": self.discovery.method.name,
            "parameters": self.discovery.method.model_dump(),
            "search": self.discovery.search.model_dump(),
            "note": self.discovery.note,
        }

    def describe_evaluation(self) -> JsonObject:
        """Return all that determines the evaluation of a given run."""
        options = {"control": self.evaluation.control, **asdict(self.plan)}
        return self.describe_validation_samples() | options


def parse_variations(
    vary: Variations, arguments: Arguments, defaults: Arguments
) -> dict[str, list[object]]:
    """Return the values of each varied option, which `arguments` must leave at its default."""
    if isinstance(vary, Mapping):
        items = list(vary.items())
    else:
        items = [_parse_variation(text) for text in to_names(vary)]
    variations: dict[str, list[object]] = {}
    for key, values in items:
        name = key.strip().lstrip("-").replace("-", "_")
        if name not in VARIABLE_OPTIONS:
            raise OptionError(
                f"`vary` names {key!r}, which is not an option that can be varied. These are:"
                f" {', '.join(sorted(VARIABLE_OPTIONS))}."
            )
        is_fixed = name in arguments and (name not in defaults or arguments[name] != defaults[name])
        if is_fixed or name in variations:
            raise OptionError(f"`{name}` is given twice. List all its values once, in `vary`.")
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise OptionError(f"`vary` needs a list of values for `{name}`; got {values!r}.")
        variations[name] = [_parse_value(name, value) for value in values]
    if not variations or not all(variations.values()):
        raise OptionError("`vary` needs an option with its values, such as `vary='hops=1,2,3'`.")
    return variations


def _parse_variation(text: str) -> tuple[str, Iterable[object]]:
    name, _, values = text.partition("=")
    cells = [cell.strip() for cell in next(csv.reader([values], skipinitialspace=True))]
    if not cells or not all(cells):
        raise OptionError(f"`vary` takes OPTION=A,B,C without an empty value; got {text!r}.")
    return name, cells


def _parse_value(name: str, value: object) -> object:
    is_none = isinstance(value, str) and value.lower() == "none"
    return None if is_none and name not in OPTIONS_WITH_NONE_TEXT else value


def list_combinations(
    arguments: Arguments, variations: Mapping[str, Sequence[object]]
) -> list[Combination]:
    """Return the distinct combinations; the last varied option changes fastest.

    `arguments` has the options that are not varied, with the method's parameters among them.
    """
    requested = [
        {**arguments, **dict(zip(variations, values, strict=True))}
        for values in itertools.product(*variations.values())
    ]
    omitted = [_find_inapplicable_options(item) for item in requested]
    unused = set.intersection(*omitted)  # these are kept, so that validation refuses them
    combinations: dict[str, Combination] = {}
    for item, names in zip(requested, omitted, strict=True):
        applicable = {name: item[name] for name in item if name not in names - unused}
        combination = _create_combination(applicable, variations)
        identity = [combination.describe_search(), combination.describe_evaluation()]
        combinations.setdefault(to_canonical_json(identity), combination)
    return list(combinations.values())


def _find_inapplicable_options(arguments: Arguments) -> set[str]:
    """Return the options that the method or the protocol of this combination has no use for."""
    method = create_method(arguments["method"], {})
    names = set(MethodParameters.__optional_keys__ - type(method).model_fields.keys())
    if isinstance(method, Affinity):
        values = dict(method) | dict(arguments)
        if str(values["index"]).lower() == "none":
            names |= {"combination", "beta"}
        elif str(values["combination"]).lower() == "product":
            names.add("beta")
    protocol = EvaluationOptions.from_arguments(arguments).protocol
    if protocol in ("nested", "paper") or not arguments["on"]:
        names.update(VALIDATION_OPTIONS)
    else:
        names.add("control")
        if protocol != "refit":
            names |= {"folds", "repeats"}
    return names


def _create_combination(arguments: Arguments, varied_names: Iterable[str]) -> Combination:
    if not arguments["cohort"] or arguments["network"] is None:
        raise OptionError("Give a `cohort` and a `network`, or list them in `vary`.")
    cohorts = to_names(arguments["cohort"])
    evaluation = _create_evaluation_request(arguments)
    parameters = {
        name: arguments[name] for name in MethodParameters.__optional_keys__ & {*arguments}
    }
    discovery = DiscoveryRequest(
        arguments["label"],
        create_method(arguments["method"], parameters),
        SampleSelection.from_arguments(arguments),
        SearchOptions.from_arguments(arguments),
        evaluation.execution,
        note=arguments["note"],
        unrelated_ids=arguments["unrelated_ids"] and len(cohorts) > 1,
    )
    evaluation.check_folds(len(cohorts))
    has_classes = bool(discovery.label or discovery.samples.event_within)
    plan = evaluation.create_plan(discovery.method, discovery.search, has_classes)
    validated = {
        **arguments,
        **discovery.samples.model_dump(mode="json"),
        **{f"on_{key}": item for key, item in evaluation.samples.model_dump(mode="json").items()},
        **discovery.search.model_dump(),
        **discovery.method.model_dump(),
        **asdict(plan),
        "method": _describe_method(arguments["method"]),
    }
    options = {name: validated[name] for name in varied_names if name in arguments}
    return Combination(options, cohorts, arguments["network"], discovery, evaluation, plan)


def _describe_method(method: str | AnyMethod | None) -> str:
    """An instance is told from others of its class by its changed parameters."""
    instance = create_method(method, {})
    changes = [f"{name}={value}" for name, value in instance.get_changed_values().items()]
    return f"{instance.name}({', '.join(changes)})" if changes else instance.name


def _create_evaluation_request(arguments: Arguments) -> EvaluationRequest:
    on = to_names(arguments.get("on") or ())
    values = {name: arguments.get(f"on_{name}") for name in VALIDATION_KEYWORDS}
    if not on and (names := [name for name in values if values[name]]):
        raise OptionError(f"`on_{names[0]}` describes another cohort. Add `on`.")
    with prefix_validation_options():
        request = EvaluationRequest(
            EvaluationOptions.from_arguments(arguments),
            ExecutionOptions.from_arguments(arguments),
            SampleSelection.from_arguments(values),
            on,
            values["label"],
            arguments.get("control"),
        )
    return copy.replace(request, unrelated_ids=bool(on) and arguments["unrelated_ids"])


@contextmanager
def prefix_validation_options() -> Iterator[None]:
    """Make an error about the cohorts of `on` name the options that a sweep has for them."""
    try:
        yield
    except NetmarkError as error:
        pattern = rf"`(?=({'|'.join(VALIDATION_KEYWORDS)})[`=])"
        raise type(error)(re.sub(pattern, "`on_", str(error))) from None
