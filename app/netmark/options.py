"""Options, validated once. `Store` documents each; a run stores them as canonical JSON."""

import csv
import json
import operator
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    SkipValidation,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from netmark.defaults import (
    DEFAULT_MAX_OVERLAP,
    DEFAULT_MAX_Q,
    DEFAULT_PERMUTATIONS,
    DEFAULT_SEED,
    DEFAULT_TOP,
)
from netmark.errors import OptionError


def _parse_keyword(null_keyword: str | None) -> BeforeValidator:
    """Return a validator that lowercases text, and reads `null_keyword` as None."""

    def parse_value(value: object) -> object:
        if not isinstance(value, str):
            return value
        return None if value.lower() == null_keyword else value.lower()

    return BeforeValidator(parse_value)


IGNORE_CASE = _parse_keyword(None)
NONE_KEYWORD = _parse_keyword("none")
ALL_KEYWORD = _parse_keyword("all")


class Options(BaseModel):
    """An immutable group of options. Numbers may be given as text, as the CLI does."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, **values: object) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise _convert_validation_error(error) from None

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, object], prefix: str = "") -> Self:
        """Validate those `arguments` of a call that are fields; one with `prefix` is preferred."""
        names = cls.model_fields.keys() & arguments.keys()
        return cls(**{name: arguments.get(prefix + name, arguments[name]) for name in names})

    @field_validator("*", mode="before")
    @classmethod
    def _reject_booleans(cls, value: object, info: ValidationInfo) -> object:
        annotation = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and bool not in (annotation, *get_args(annotation)):
            raise ValueError("should not be a boolean")
        return value

    def __replace__(self, **changes: object) -> Self:
        return type(self)(**dict(self) | changes)

    def add_defaults(self, defaults: Mapping[str, object]) -> Self:
        """Return a copy in which `defaults` replace the options that were not changed."""
        return type(self)(**{**defaults, **self.get_changed_values()})

    def get_changed_values(self) -> dict[str, Any]:
        """Return the options whose value is not the default."""
        fields = type(self).model_fields
        return {name: value for name, value in self if _differs_from(value, fields[name].default)}


def _differs_from(value: object, default: object) -> bool:
    return type(value) is not type(default) or value != default


def _convert_validation_error(error: ValidationError) -> OptionError:
    first = error.errors()[0]
    cause = first.get("ctx", {}).get("error")
    if isinstance(cause, OptionError):
        return cause
    name = first["loc"][0]
    if first["type"] == "extra_forbidden":
        return OptionError(f"{error.title} has no option `{name}`.")
    messages = [item["msg"] for item in error.errors() if item["loc"][0] == name]
    rules = [message.removeprefix("Input ").removeprefix("Value error, ") for message in messages]
    return OptionError(f"`{name}` {', or '.join(dict.fromkeys(rules))}; got {first['input']!r}.")


def to_canonical_json(value: object) -> str:
    """Serialize plain data so that equal values give equal text."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def to_names(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


type SampleShift = Literal["center", "keep"]


class SampleSelection(Options):
    """Which samples are used, what their outcome is unless it is a label, and how they relate."""

    survival: tuple[str, str] | None = None
    event_within: PositiveFloat | None = None
    trait: str | None = None
    positive: str | None = None
    adjust: tuple[str, ...] | None = None
    rename: tuple[str, ...] = ()
    classes: str | list[str] | dict[str, list[str]] | None = None
    where: tuple[str, ...] = ()
    group: str | None = None
    batch: str | None = None
    sample_shift: Annotated[SampleShift | None, IGNORE_CASE] = None

    @field_validator("survival", "adjust", mode="before")
    @classmethod
    def _split_columns(cls, columns: object, info: ValidationInfo) -> object:
        if not isinstance(columns, str):
            return columns
        names = [name.strip() for name in next(csv.reader([columns]))]
        if info.field_name == "survival" and len(names) != 2:
            raise ValueError("should name two columns, as TIME,EVENT")
        return [] if names == ["none"] else names

    def check_outcome(self, label: str | None, is_required: bool) -> None:
        """Raise unless the options define one outcome, and each applies to it."""
        outcome_count = sum(value is not None for value in (label, self.survival, self.trait))
        if outcome_count > 1 or (is_required and not outcome_count):
            raise OptionError("Give the outcome as one of `label`, `survival` and `trait`.")
        if self.event_within is not None and (label or self.trait):
            raise OptionError("`event_within` derives classes from `survival`. Give that instead.")
        has_no_classes = self.trait or (self.survival and self.event_within is None)
        if has_no_classes and (self.classes or (is_required and self.positive)):
            raise OptionError("`classes` and `positive` apply only to an outcome with classes.")

    @field_validator("positive", mode="before")
    @classmethod
    def _convert_number(cls, name: object) -> object:
        return str(name) if isinstance(name, Real) else name

    @field_validator("where", "rename", mode="before")
    @classmethod
    def _normalize_conditions(cls, where: object) -> object:
        if isinstance(where, Mapping):
            return [f"{column}={value}" for column, value in where.items()]
        return [where] if isinstance(where, str) else where or ()

    @field_validator("classes", mode="before")
    @classmethod
    def _normalize_classes(cls, classes: object) -> object:
        if isinstance(classes, Mapping):
            return {str(name): _to_text_list(values) for name, values in classes.items()}
        return _to_text_list(classes) if isinstance(classes, list | tuple) else classes


def _to_text_list(values: object) -> object:
    if isinstance(values, str | Real):
        return [str(values)]
    return [str(value) for value in values] if isinstance(values, list | tuple | set) else values


class SearchOptions(Options):
    """Which subnetworks are kept, and how they are tested."""

    top: Annotated[PositiveInt | None, ALL_KEYWORD] = DEFAULT_TOP
    max_overlap: float = Field(default=DEFAULT_MAX_OVERLAP, ge=0.01, le=1)
    permutations: int = Field(default=DEFAULT_PERMUTATIONS, ge=0)
    seed: int = Field(default=DEFAULT_SEED, ge=0, lt=2**32)
    sequential: bool = Field(default=False, exclude_if=operator.not_)  # a null may stop early


type ProtocolName = Literal["nested", "paper", "frozen", "refit"]
type ClassifierName = Literal["shrunk", "logistic", "lda", "bayes"]
type FeatureRule = int | Literal["significant"]


class EvaluationOptions(Options):
    """How accuracy is measured. None selects the default of the protocol or the method."""

    protocol: Annotated[ProtocolName | None, IGNORE_CASE] = None
    classifier: Annotated[ClassifierName | None, IGNORE_CASE] = None
    features: Annotated[PositiveInt | Literal["significant"] | None, IGNORE_CASE] = None
    folds: int | None = Field(default=None, ge=2)
    repeats: PositiveInt | None = None


class ExecutionOptions(Options):
    """Where the work runs. None of these changes a result."""

    jobs: Annotated[PositiveInt | None, ALL_KEYWORD] = None
    scheduler: str | None = None
    max_memory: float | None = Field(default=None, ge=0)


class EnrichmentOptions(Options):
    sources: tuple[str, ...] = ()
    max_q: float = Field(default=DEFAULT_MAX_Q, ge=0, le=1)

    @field_validator("sources", mode="before")
    @classmethod
    def _normalize_sources(cls, sources: object) -> object:
        return _to_text_list(sources)


class CohortReadOptions(Options):
    """Keywords of `read_cohort`, which checks files and tables itself."""

    samples: SkipValidation[object] = ()
    platform: SkipValidation[object] = None
    values: str | None = None
    id_type: str | None = None
    keep_labels: SkipValidation[object] = None
    format: Annotated[str | None, IGNORE_CASE] = None
    header_row: int | None = Field(default=None, ge=0)
    sample_columns: str | None = None
    missing_value: float | None = Field(default=None, allow_inf_nan=True)
    join_on: str | None = None


class ScoresReadOptions(Options):
    """Keywords of `read_scores`, which checks files and tables itself."""

    columns: SkipValidation[object] = None
    id_type: str | None = None


class NetworkReadOptions(Options):
    """Keywords of `read_network`, which checks files and tables itself."""

    id_type: str | None = None
    min_score: float | None = None
    channel: str | None = None
    all_evidence: bool = False
    columns: SkipValidation[object] = None
    aliases: SkipValidation[object] = None
    format: Annotated[str | None, IGNORE_CASE] = None
    header_row: int | None = Field(default=None, ge=0)
