"""A method of `Store` as a typer command, with --json and errors without a traceback."""

import importlib
import inspect
import io
import json
import logging
import sys
from annotationlib import Format
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

import typer

from netmark.docstrings import get_description, parse_entries
from netmark.errors import NetmarkError, OptionError
from netmark.messages import get_command_name, get_flag, to_cli_syntax
from netmark.progress import logger
from netmark.store import Store
lazy from netmark.cli.printing import print_result
lazy from netmark.cli.tables import print_tsv
lazy from netmark.cli.terminal import escape_control_characters
lazy from netmark.methods.registry import METHODS

type ArgumentValue = str | list[str] | bool | None


@dataclass(frozen=True)
class CommandParameter:
    name: str
    description: str
    is_positional: bool = False
    is_required: bool = False
    is_switch: bool = False
    is_numeric: bool = False
    is_repeatable: bool = False

    def to_typer_parameter(self) -> inspect.Parameter:
        """Options are declared as lists of text, so that a repeated one can be refused."""
        flags = [get_flag(self.name), *(["-o"] if self.name == "file" else [])]
        annotation: object
        if self.is_positional:
            annotation = Annotated[str | None, typer.Argument(description=self.description)]
        elif self.is_switch:
            annotation = Annotated[bool | None, typer.Option(*flags, description=self.description)]
        else:
            metavar = "NUMBER" if self.is_numeric else "TEXT"
            option = typer.Option(*flags, description=self.description, metavar=metavar)
            annotation = Annotated[list[str] | None, option]
        default = inspect.Parameter.empty if self.is_required else None
        return inspect.Parameter(
            self.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
        )

    def parse_value(self, value: ArgumentValue) -> object:
        """Text that is not a number stays text, for the method to accept or to refuse."""
        if not isinstance(value, list) or self.is_repeatable:
            return value
        if len(value) > 1:
            raise OptionError(f"`{self.name}` was given {len(value)} times, and takes one value.")
        for convert in (int, float) if self.is_numeric else ():
            with suppress(ValueError):
                return convert(value[0])
        return value[0]


@dataclass(frozen=True)
class Command:
    method: Callable[..., object]
    example: str  # of its arguments
    positional_names: tuple[str, ...] = ()
    wrapper: Callable[..., object] | None = None  # replaces `method` where the CLI does more
    has_table: bool = False  # its result can be printed as TSV

    @property
    def name(self) -> str:
        return get_command_name(self.method.__name__)

    @property
    def example_line(self) -> str:
        return f"netmark {self.name} {self.example}".strip()

    def list_parameters(self) -> Iterator[CommandParameter]:
        function = self.wrapper or self.method
        descriptions = parse_entries(self.method) | parse_entries(function)
        signature = inspect.signature(function, annotation_format=Format.STRING)
        for name, parameter in list(signature.parameters.items())[1:]:
            if parameter.kind is parameter.VAR_KEYWORD:
                yield from _list_method_parameters()
                continue
            default = parameter.default
            has_default = default not in (parameter.empty, None, ()) and default is not False
            yield CommandParameter(
                name,
                to_cli_syntax(descriptions[name])
                + (f" [default: {default}]" if has_default else ""),
                is_positional=name in self.positional_names,
                is_required=default is parameter.empty,
                is_switch=default is False,
                is_repeatable="may be repeated" in descriptions[name],
                is_numeric=parameter.annotation.startswith(("int", "float", "CountOrAll")),
            )
        if self.has_table:
            yield CommandParameter("format", "text (the default), or tsv to print only a table.")

    def create_callback(self, with_options: bool) -> Callable[..., None]:
        def run_command(**values: ArgumentValue) -> None:
            as_json = bool(values.pop("json"))
            self._run_method(parameters, values, as_json)

        parameters = {}
        if with_options:
            json_switch = CommandParameter(
                "json", "Print only the result, as JSON.", is_switch=True
            )
            parameters = {item.name: item for item in (*self.list_parameters(), json_switch)}
        typer_parameters = [parameter.to_typer_parameter() for parameter in parameters.values()]
        vars(run_command)["__signature__"] = inspect.Signature(typer_parameters)
        run_command.__annotations__ = {}
        run_command.__doc__ = to_cli_syntax(get_description(self.method))
        return run_command

    def _run_method(
        self,
        parameters: Mapping[str, CommandParameter],
        values: Mapping[str, ArgumentValue],
        as_json: bool,
    ) -> None:
        _import_driver()
        _configure_output()
        try:
            keywords = {
                name: parameters[name].parse_value(value)
                for name, value in values.items()
                if value not in (None, False, [])
            }
            is_tsv = self.has_table and _is_tsv_format(keywords.pop("format", "text"), as_json)
            with Store() as store:
                result = (self.wrapper or self.method)(store, **keywords)
        except (NetmarkError, OSError, MemoryError) as error:
            print(f"Error: {escape_control_characters(_describe_error(error))}", file=sys.stderr)
            raise typer.Exit(1) from None
        if as_json:
            print(json.dumps(result))
        elif is_tsv:
            print_tsv(result)
        else:
            print_result(result)


def _is_tsv_format(format: object, as_json: bool) -> bool:
    if str(format).lower() not in ("text", "tsv"):
        raise OptionError(f"`format` should be text or tsv; got {format!r}.")
    is_tsv = str(format).lower() == "tsv"
    if is_tsv and as_json:
        raise OptionError("Give either `format='tsv'` or `json`.")
    return is_tsv


def _list_method_parameters() -> Iterator[CommandParameter]:
    descriptions: dict[str, list[str]] = {}
    for method_name, method in sorted(METHODS.items()):
        for name, field in method.model_fields.items():
            description = f"{method_name}: {field.description} [default: {field.default}]"
            descriptions.setdefault(name, []).append(to_cli_syntax(description))
    for name, parts in descriptions.items():
        yield CommandParameter(name, " ".join(parts))


def _import_driver() -> None:
    """Import Neo4j's driver without the array libraries that it would load if it found them.

    They take longer to import than a look-up takes to run. pyarrow has to be hidden with NumPy, as
    it would otherwise record for good that NumPy is absent.
    """
    hidden_names = {"numpy", "pandas", "pyarrow"} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden_names))  # type: ignore[arg-type]  # None fails an import
    try:
        importlib.import_module("neo4j")
    finally:
        for name in hidden_names:
            del sys.modules[name]


class _CliFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return to_cli_syntax(super().format(record))


def _configure_output() -> None:
    """Send progress to standard error. The libraries' logs would only repeat netmark's errors."""
    handler = logging.StreamHandler()
    handler.setFormatter(_CliFormatter())
    logging.getLogger().handlers = [logging.NullHandler()]
    logger.handlers = [handler]
    logger.propagate = False
    logger.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack characters of the user's
        sys.stdout.reconfigure(errors="backslashreplace")


def _describe_error(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Use fewer --jobs, or smaller inputs."
    if isinstance(error, OSError):
        cause = ": ".join(str(part) for part in (error.strerror or error, error.filename) if part)
        return f"{cause}. Check the path, its permissions and the free disk space."
    return to_cli_syntax(str(error))
