"""Messages in command-line syntax.

Errors and notes name options as Python keywords (`min_score`, `replace=True`) and commands as calls
(`Store.fetch('go')`), in backticks. The CLI and the report rewrite them with `to_cli_syntax`.
"""

import ast
import re
import shlex

COMMAND_NAMES = frozendict(
    contents="list",
    unmatched="show --unmatched",
    start="db start",
    stop="db stop",
    status="db status",
    backup="db backup",
    restore="db restore",
)
FLAG_NAMES = frozendict(sources="source", cohorts="cohort", file="output", parameters="param")
_CODE = re.compile(r"`(Store\.\w+\([^`]*\)|[a-z][a-z0-9_]*(=[^`]+)?)`")


def get_command_name(method_name: str) -> str:
    return COMMAND_NAMES.get(method_name, method_name.replace("_", " "))


def get_flag(keyword: str) -> str:
    return "--" + FLAG_NAMES.get(keyword, keyword).replace("_", "-")


def to_cli_syntax(message: str) -> str:
    """Rewrite `min_score=700` as --min-score 700, and `Store.stop()` as `netmark db stop`."""
    return _CODE.sub(_rewrite_code, message)


def _rewrite_code(match: re.Match[str]) -> str:
    code = match[1]
    is_command = code.startswith("Store.")
    if not is_command and "=" not in code:
        return get_flag(code)
    try:
        call = ast.parse(code if is_command else f"call({code})", mode="eval").body
    except SyntaxError:
        return match[0]
    if not isinstance(call, ast.Call):
        return match[0]
    words = [*map(_format_value, call.args), *map(_format_keyword, call.keywords)]
    if not is_command:
        return " ".join(words)
    command = get_command_name(ast.unparse(call.func).removeprefix("Store."))
    return f"`{' '.join(['netmark', command, *words])}`"


def _format_keyword(keyword: ast.keyword) -> str:
    flag = get_flag(str(keyword.arg))
    is_switch = isinstance(keyword.value, ast.Constant) and keyword.value.value is True
    return flag if is_switch else f"{flag} {_format_value(keyword.value)}"


def _format_value(node: ast.expr) -> str:
    if not isinstance(node, ast.Constant) or node.value is ...:
        return ast.unparse(node)
    return "none" if node.value is None else shlex.quote(str(node.value))
