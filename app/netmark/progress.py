"""Progress of long tasks, shown on standard error when the `netmark` logger is at INFO."""

import logging
import sys
import threading
import time
from collections.abc import Iterable, Iterator

lazy from rich import console, progress

logger = logging.getLogger("netmark")
_display_lock = threading.Lock()


def track_progress[T](items: Iterable[T], description: str, total: int) -> Iterator[T]:
    """Yield `items` with a time estimate. Only the outermost of nested calls is displayed."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    is_enabled = is_main_thread and logger.isEnabledFor(logging.INFO)
    if not (is_enabled and _display_lock.acquire(blocking=False)):
        yield from items
        return
    try:
        if sys.stderr.isatty():
            terminal = console.Console(stderr=True)
            yield from progress.track(items, description, total, console=terminal, transient=True)
        else:
            yield from _log_progress(items, description, total)
    finally:
        _display_lock.release()


def _log_progress[T](items: Iterable[T], description: str, total: int) -> Iterator[T]:
    start_time = time.monotonic()
    next_log_seconds = 2.0
    for done_count, item in enumerate(items, 1):
        yield item
        elapsed_seconds = time.monotonic() - start_time
        if elapsed_seconds > next_log_seconds and done_count < total:
            remaining = elapsed_seconds * (total - done_count) / done_count
            estimate = f"{remaining:.0f} s" if remaining < 100 else f"{remaining / 60:.0f} min"
            logger.info("%s: %d of %d, about %s left", description, done_count, total, estimate)
            next_log_seconds = elapsed_seconds + min(2 * elapsed_seconds, 60)
