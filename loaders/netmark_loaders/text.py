"""Formatting for messages. This module imports neither pandas nor NumPy."""

from collections.abc import Iterable


def format_truncated_list(names: Iterable[object], max_count: int = 20) -> str:
    """Quote the first `max_count` names and count the rest, as in `'a', 'b' and 3 more`."""
    quoted_names = [repr(str(name)) for name in names]
    text = ", ".join(quoted_names[:max_count])
    omitted_count = len(quoted_names) - max_count
    return f"{text} and {omitted_count:,} more" if omitted_count > 0 else text
