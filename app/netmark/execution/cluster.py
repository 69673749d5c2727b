"""A Dask cluster as joblib's backend."""

import pickle
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version

from distributed import Client, KilledWorker
from joblib._dask import DaskDistributedBackend

from netmark.errors import ServerError

CONNECT_TIMEOUT_SECONDS = 15
WORKER_TIMEOUT_SECONDS = 30


class _RemoteBackend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        """Report at least 2, as joblib runs the tasks locally if the cluster has one thread."""
        return max(int(super().effective_n_jobs(n_jobs)), 2)


@dataclass(frozen=True)
class Cluster:
    client: Client

    def create_backend(self) -> _RemoteBackend:
        return _RemoteBackend(client=self.client)

    def send_object(self, value: object) -> object:
        """Return a future of `value`. Unlike scattered data, it survives the loss of a worker."""
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about its size
            return self.client.submit(pickle.loads, pickle.dumps(value), pure=False)


@contextmanager
def connect_cluster(address: str) -> Iterator[Cluster]:
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_SECONDS)
    except (OSError, ValueError) as error:
        message = f"Cannot connect to a Dask scheduler at {address}. Check `scheduler`."
        raise ServerError(message) from error
    with client:
        local_version = version("netmark")
        if _get_worker_versions(client) != {local_version}:
            raise ServerError(
                f"The scheduler at {address} needs workers with netmark {local_version}."
            )
        try:
            yield Cluster(client)
        except (KilledWorker, CancelledError) as error:
            raise ServerError(
                f"The cluster at {address} lost its scheduler, or one task killed several workers."
                " Give the workers more memory, and repeat the command."
            ) from error


def _get_worker_versions(client: Client) -> set[str]:
    try:
        client.wait_for_workers(1, timeout=WORKER_TIMEOUT_SECONDS)
        return set(client.run(version, "netmark").values())
    except TimeoutError, ImportError:
        return set()
