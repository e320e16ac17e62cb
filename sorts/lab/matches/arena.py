"""Turn fixtures into results, in order, playing only those that the store lacks."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from sorts.errors import UsageError, UserError
from sorts.lab.matches.fixture import Fixture, Name
from sorts.lab.matches.pools import ClusterPool, LocalPool, Pool
from sorts.lab.matches.store import Store
from sorts.lab.result import Result

TIMEOUT = 30.0  # seconds for one player's tick
MAX_JOBS = 256

# Hears how many games are done, and how many there will be at most.
Progress = Callable[[int, int], object]


class Arena:
    """Use it in a `with` block."""

    def __init__(
        self,
        total: int,
        jobs: int = 1,
        store: Name | None = None,
        cluster: str | None = None,
        timeout: float = TIMEOUT,
        progress: Progress | None = None,
    ) -> None:
        if not 0 <= jobs <= MAX_JOBS:
            raise UsageError(f"jobs must be from 1 to {MAX_JOBS}, or 0 for one to each core, not {jobs}.")
        if not timeout > 0:
            raise UsageError(f"timeout must be a number of seconds above 0, not {timeout}.")
        self._done = 0
        self.reused = 0  # of the results handed out
        self.total, self._timeout, self._progress = total, timeout, progress
        with ExitStack() as stack:
            self._store = None if store is None else Store(Path(store))
            if self._store is not None:
                stack.callback(self._store.close)
            self._pool: Pool = ClusterPool(cluster) if cluster else LocalPool(jobs or _cores())
            stack.callback(self._pool.close)
            self._cleanup = stack.pop_all()

    def __enter__(self) -> "Arena":
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def play(self, fixtures: Iterable[Fixture]) -> Iterator[Result]:
        """Fixtures are drawn only as workers come free, so a caller may stop early."""
        waiting = iter(fixtures)
        line: deque[Result | Future[Result]] = deque()
        running: dict[Future[Result], Fixture] = {}
        while True:
            drawn = list(islice(waiting, max(0, self._pool.width - len(running))))
            for fixture in drawn:
                if (result := self._recall(fixture)) is not None:
                    line.append(result)
                else:
                    line.append(future := self._pool.submit(fixture, self._timeout))
                    running[future] = fixture
            if not line:
                return
            for future in wait(running, 0 if drawn else None, FIRST_COMPLETED).done:
                fixture = running.pop(future)
                self._keep(fixture, _outcome(fixture, future))
            if self._progress is not None:
                self._progress(self._done, self.total)
            while line and (isinstance(line[0], Result) or line[0] not in running):
                entry = line.popleft()
                self.reused += isinstance(entry, Result)
                yield entry if isinstance(entry, Result) else entry.result()

    def _recall(self, fixture: Fixture) -> Result | None:
        if self._store is None:
            return None
        result = self._store.get(fixture.key) or self._store.get(self._hang_key(fixture))
        self._done += result is not None
        return result

    def _keep(self, fixture: Fixture, result: Result) -> None:
        if self._store is not None:
            hung = result.forfeit is not None and result.forfeit.hung
            self._store.put(self._hang_key(fixture) if hung else fixture.key, result)
        self._done += 1

    def _hang_key(self, fixture: Fixture) -> str:
        """A player that was too slow gets another chance under another limit."""
        return f"{fixture.key} within {self._timeout:g}"


def _cores() -> int:
    """Those that this process may use: on a shared machine, often far fewer than it has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _outcome(fixture: Fixture, future: Future[Result]) -> Result:
    try:
        return future.result()
    except UserError:
        raise
    except CancelledError:
        raise UserError("The cluster dropped the games in hand: its scheduler may have stopped.") from None
    except Exception as error:  # a cluster can fail in many ways
        raise UserError(
            f"A game could not be played: {type(error).__name__}: {error}\nIt was: {fixture.command}"
        ) from error
