"""Where games run: on this machine, or on a Dask cluster."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from queue import LifoQueue
from typing import Protocol

from sorts.errors import MissingExtraError, UsageError
from sorts.lab.matches.fixture import Fixture, code_fingerprint
from sorts.lab.matches.referee import Referee
from sorts.lab.result import Result


class Pool(Protocol):
    @property
    def width(self) -> int:
        """How many games to keep in hand, so that no worker waits."""

    def submit(self, fixture: Fixture, timeout: float) -> Future[Result]: ...

    def close(self) -> None:
        """Abandon the games in hand."""


class LocalPool:
    def __init__(self, jobs: int) -> None:
        self.width = jobs + 1
        self._referees = [Referee() for _ in range(jobs)]
        self._free: LifoQueue[Referee] = LifoQueue()
        for referee in self._referees:
            self._free.put(referee)
        self._threads = ThreadPoolExecutor(jobs)

    def submit(self, fixture: Fixture, timeout: float) -> Future[Result]:
        return self._threads.submit(self._play, fixture, timeout)

    def _play(self, fixture: Fixture, timeout: float) -> Result:
        referee = self._free.get()
        try:
            return referee.play(fixture, timeout)
        finally:
            self._free.put(referee)

    def close(self) -> None:
        for referee in self._referees:
            referee.close()
        self._threads.shutdown(cancel_futures=True)


class ClusterPool:
    """Dask gives the games of a worker that dies to another."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise MissingExtraError.of("cluster", "--cluster") from None
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"There is no Dask scheduler at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)

    @property
    def width(self) -> int:
        return 2 * sum(self._client.nthreads().values()) + 1

    def submit(self, fixture: Fixture, timeout: float) -> Future[Result]:
        future: Future[Result] = self._executor.submit(_play_there, fixture, timeout, code_fingerprint())
        return future

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


def _play_there(fixture: Fixture, timeout: float, code: str) -> Result:
    if code != code_fingerprint():
        raise UsageError(
            "A worker of the cluster has a different version of SORTS. Install this one there, and restart it."
        )
    # Each of a worker's threads keeps its referee, whose process is then warm for the next game.
    referee: Referee = vars(threading.current_thread()).setdefault("sorts_referee", Referee())
    return referee.play(fixture, timeout)
