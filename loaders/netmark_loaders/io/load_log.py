"""The record of what one load matched, dropped and assumed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import SupportsInt

from netmark_loaders.text import format_truncated_list


@dataclass(frozen=True)
class LoadLog:
    """Sentences for the user, and the same numbers by key for programs."""

    notes: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)

    def add_note(self, note: str) -> None:
        self.notes.append(note)

    def add_count(self, key: str, count: SupportsInt, note: str = "") -> None:
        """Add `count` to `counts[key]`. Unless it is 0, add `note` with the count in its `{}`."""
        self.counts[key] = self.counts.get(key, 0) + int(count)
        if note and int(count):
            self.add_note(note.replace("{}", f"{int(count):,}", 1))

    def add_names(self, key: str, names: Iterable[str], note: str, max_count: int = 3) -> None:
        """Count `names` as `add_count` does, and append the first `max_count` to the note."""
        names = list(names)
        self.add_count(key, len(names), f"{note} ({format_truncated_list(names, max_count)}).")
