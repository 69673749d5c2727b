"""The command line: parse the arguments, call one method of `Store`, and print its result."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from netmark import __version__
from netmark.cli.commands import COMMANDS

GROUP_DESCRIPTIONS = frozendict(
    load="Load a file; its format is recognized from its content.",
    db="Manage the private Neo4j server.",
)


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    create_app(arguments)(arguments, prog_name="netmark")


def create_app(arguments: Sequence[str]) -> typer.Typer:
    """Only the command that `arguments` name gets its options, to keep start-up fast."""
    app = typer.Typer(
        callback=_handle_global_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    groups = {"": app}
    for name, description in GROUP_DESCRIPTIONS.items():
        groups[name] = typer.Typer(description=description, no_args_is_help=True)
        app.add_typer(groups[name], name=name)
    for command in COMMANDS:
        words = command.name.split()
        is_selected = list(arguments[: len(words)]) == words
        group_name, _, name = command.name.rpartition(" ")
        register = groups[group_name].command(
            name, epilog=f"\b\nExample:\n  {command.example_line}"
        )
        register(command.create_callback(with_options=is_selected))
    return app


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"netmark {__version__}")
        raise typer.Exit


def _handle_global_options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, description="Print the version."
        ),
    ] = False,
) -> None:
    """Find protein-interaction subnetworks that mark a disease outcome. Try `netmark demo`."""
