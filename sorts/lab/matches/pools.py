"""Where games run: on this machine, or on a Dask cluster."""

import logging
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from queue import LifoQueue
from typing import Protocol
from uuid import uuid4

from sorts.errors import MissingExtraError, UsageError, UserError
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
        self._address, self._run = address, uuid4().hex
        if self.width == 1:
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)

    @property
    def width(self) -> int:
        with self._in_touch():
            return 2 * sum(self._client.nthreads().values()) + 1

    def submit(self, fixture: Fixture, timeout: float) -> Future[Result]:
        with self._in_touch():
            future: Future[Result] = self._executor.submit(
                _play_there, fixture, timeout, code_fingerprint(), self._run
            )
        return future

    @contextmanager
    def _in_touch(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise UserError(f"The Dask scheduler at {self._address} stopped answering: {error}") from None

    def close(self) -> None:
        from distributed.utils import silence_logging_cmgr

        # A client that has lost its scheduler would log a traceback as it closes.
        with silence_logging_cmgr(logging.CRITICAL):
            self._executor.shutdown(wait=False)
            self._client.close()


def _play_there(fixture: Fixture, timeout: float, code: str, run: str) -> Result:
    if code != code_fingerprint():
        raise UsageError(
            "A worker of the cluster has another version of SORTS. Install this one, and restart it."
        )
    # Each of a worker's threads keeps a warm referee, which must not carry one run's imports into the next.
    kept = vars(threading.current_thread())
    if kept.get("sorts_run") != run:
        if "sorts_referee" in kept:
            kept["sorts_referee"].close()
        kept.update(sorts_run=run, sorts_referee=Referee())
    referee: Referee = kept["sorts_referee"]
    return referee.play(fixture, timeout)
