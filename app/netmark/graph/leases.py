"""Leases, by which a command shows to others that it is still working on the store.

On its own host the proof is a locked file, which is exact and needs no connection. Other hosts
rely on the heartbeat that a writer stores on its drafts.
"""

import socket
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from netmark.errors import NetmarkError
from netmark.files import get_cache_directory
from netmark.graph.connection import Graph
from netmark.server.leases import LeaseDirectory

HEARTBEAT_INTERVAL_SECONDS = 10.0
HEARTBEAT_TIMEOUT_SECONDS = 300.0


@contextmanager
def hold_lease(graph: Graph) -> Iterator[str]:
    """Yield the id of a new lease. The private server refuses a backup or restore meanwhile."""
    lease_id = uuid.uuid4().hex
    with (graph.address.server or _get_lease_directory(graph)).hold_lease(lease_id):
        yield lease_id


@contextmanager
def send_heartbeats(graph: Graph, lease_id: str) -> Iterator[None]:
    is_finished = threading.Event()

    def renew_drafts() -> None:
        while not is_finished.wait(HEARTBEAT_INTERVAL_SECONDS):
            with suppress(NetmarkError):  # the next heartbeat is the retry
                graph.attempt_write("store/renew_drafts", lease_id=lease_id)

    thread = threading.Thread(target=renew_drafts, name="netmark-heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_finished.set()
        thread.join()


def is_lease_active(graph: Graph, lease_id: str, heartbeat_age_seconds: float | None) -> bool:
    is_held = _get_lease_directory(graph).is_lease_held(lease_id)
    if is_held is not None:
        return is_held
    return heartbeat_age_seconds is not None and heartbeat_age_seconds < HEARTBEAT_TIMEOUT_SECONDS


def _get_lease_directory(graph: Graph) -> LeaseDirectory:
    if graph.address.server:
        return graph.address.server.leases
    # Hosts can share a cache directory without sharing its locks.
    return LeaseDirectory(get_cache_directory("leases") / socket.gethostname())
