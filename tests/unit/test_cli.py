"""Argument parsing, messages and terminal output."""

import ast
import re
import shlex
from pathlib import Path

import pytest

import netmark
import netmark_loaders
from netmark import OptionError, Store
from netmark.cli.adapter import Command
from netmark.cli.commands import COMMANDS
from netmark.cli.terminal import print_table
from netmark.messages import to_cli_syntax
from tests.support.cli import CliRunner

DISCOVER_ARGUMENTS = ("discover", "--cohort", "c", "--label", "l", "--network", "n")


class ConnectionAttemptedError(Exception):
    """A command has parsed and validated its arguments."""


@pytest.fixture
def runner(monkeypatch):
    """A runner whose commands raise `ConnectionAttemptedError` where they would use a server."""

    def refuse_connection(*_):
        raise ConnectionAttemptedError

    monkeypatch.setattr("netmark.workflows.database.open_store", refuse_connection)
    monkeypatch.setattr(
        "netmark.workflows.database.StoreLocation.get_private_server", refuse_connection
    )
    return CliRunner()


def get_command_name(command: Command):
    return command.name


@pytest.mark.parametrize("command", COMMANDS, ids=get_command_name)
def test_help_example_parses(runner, command):
    help_text = runner.get_text(*command.name.split(), "--help")
    program, *arguments = shlex.split(help_text.partition("Example:")[2])
    assert program == "netmark"
    assert " ".join(arguments).startswith(command.name)
    with pytest.raises(ConnectionAttemptedError):
        runner.invoke(*arguments)


@pytest.mark.parametrize(
    "arguments",
    [("evaluate",), (*DISCOVER_ARGUMENTS, "extra"), (*DISCOVER_ARGUMENTS, "--unknown")],
)
def test_usage_error_exits_with_2(runner, arguments):
    assert runner.invoke(*arguments).exit_code == 2


@pytest.mark.parametrize(
    ("arguments", "flag"),
    [
        (("predict", "run", "--cohort", "a", "--cohort", "b"), "--cohort"),
        ((*DISCOVER_ARGUMENTS, "--network", "other"), "--network"),
        ((*DISCOVER_ARGUMENTS, "--hops", 1, "--hops", 2), "--hops"),
        (("evaluate", "run", "--control", "a", "--control", "b"), "--control"),
        (("report", "run", "-o", "a", "--output", "b"), "--output"),
        (("query", "RETURN $x", "--param", "x=1", "--param", "x=2"), "--param"),
    ],
)
def test_repeated_flag_is_refused(runner, arguments, flag):
    assert flag in runner.get_error(*arguments, error_class=OptionError)


@pytest.mark.parametrize(
    ("keywords", "keyword", "flag"),
    [
        ({"max_overlap": 2}, "`max_overlap`", "--max-overlap"),
        ({"method": "cobalt", "hops": "x"}, "`hops`", "--hops"),
        ({"method": "cobalt", "beta": 0.5}, "`method='affinity'`", "--method affinity"),
        ({"method": "affinity", "beta": 0.2}, "`combination='linear'`", "--combination linear"),
    ],
)
def test_error_names_keyword_in_python_and_flag_in_cli(runner, keywords, keyword, flag):
    with pytest.raises(OptionError, match=keyword) as error_info:
        Store().discover("c", "l", "n", **keywords)
    assert "--" not in str(error_info.value)
    arguments = [f"--{name.replace('_', '-')}={value}" for name, value in keywords.items()]
    message = runner.get_error(*DISCOVER_ARGUMENTS, *arguments, error_class=OptionError)
    assert flag in message
    assert "`" not in message


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("`min_score`", "--min-score"),
        ("`sources`", "--source"),
        ("`replace=True`", "--replace"),
        ("`id_type='entrez'`", "--id-type entrez"),
        ("`hops=None`", "--hops none"),
        ("`name='a b'`", "--name 'a b'"),
        ("`Store.fetch('go')`", "`netmark fetch go`"),
        ("`Store.load_genesets()`", "`netmark load genesets`"),
        ("`Store.stop()`", "`netmark db stop`"),
        ("`a=(` and `TP53`", "`a=(` and `TP53`"),
    ],
)
def test_to_cli_syntax(message, expected):
    assert to_cli_syntax(message) == expected


def test_raised_messages_contain_no_flags():
    offenders = []
    for package in (netmark, netmark_loaders):
        for path in Path(package.__file__).parent.rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text())):
                is_message = isinstance(node, ast.Raise) and path.parent.name != "cli"
                if is_message and re.search(r"[ `(]--[a-z]", ast.unparse(node)):
                    offenders.append(f"{path}:{node.lineno}")
    assert offenders == []


@pytest.mark.parametrize("is_terminal", [False, True])
def test_table_prints_markup_and_control_characters_as_text(capsys, monkeypatch, is_terminal):
    monkeypatch.setattr("sys.stdout.isatty", lambda: is_terminal)
    print_table([{"[b]{0}": "[red]{1}\a", "n": 5}, {"n": 1000}, {"n": 1}], max_rows=2)
    header, *_, first_row, second_row, footer = capsys.readouterr().out.splitlines()
    assert "[b]{0}" in header
    assert first_row.split() == ["[red]{1}\\x07", "5"]
    assert len(first_row) == len(second_row)
    assert "1 more" in footer
