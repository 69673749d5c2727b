"""Lease files, each locked by one command. The operating system unlocks it if the command dies."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import lock_descriptor

ENDED_LEASE_RETENTION_SECONDS = 24 * 3600


@dataclass(frozen=True)
class LeaseDirectory:
    path: Path

    @contextmanager
    def hold_lease(self, lease_id: str) -> Iterator[None]:
        """Lock the lease's file. After an exception it remains, as proof that the lease ended."""
        self.path.mkdir(parents=True, exist_ok=True)
        self._remove_ended_leases()
        with (self.path / lease_id).open("wb") as file:
            lock_descriptor(file.fileno())
            yield
        (self.path / lease_id).unlink(missing_ok=True)

    def is_lease_held(self, lease_id: str) -> bool | None:
        """Return None if this directory has no record of `lease_id`."""
        if not lease_id.isalnum():
            return None
        try:
            with (self.path / lease_id).open("r+b") as file:
                return not lock_descriptor(file.fileno(), blocking=False)
        except FileNotFoundError:
            return None

    def has_held_lease(self) -> bool:
        return any(self.is_lease_held(path.name) for path in self.path.glob("*"))

    def _remove_ended_leases(self) -> None:
        for path in self.path.iterdir():
            with suppress(OSError):  # another process removes it at the same time
                age_seconds = time.time() - path.stat().st_mtime
                if age_seconds > ENDED_LEASE_RETENTION_SECONDS and not self.is_lease_held(
                    path.name
                ):
                    path.unlink()
