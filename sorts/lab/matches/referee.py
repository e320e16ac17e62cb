"""Play games in a child process, and forfeit the player that crashes it or hangs.

Process pools cannot say whose turn it was, or end one task and keep the rest. They also need a main guard
in the user's script, and cannot start inside a Dask worker.
"""

import os
import pickle
import subprocess
import sys
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import suppress
from mmap import mmap
from tempfile import mkstemp
from threading import Lock

from sorts.errors import UserError
from sorts.lab.matches.fixture import Fixture
from sorts.lab.result import Forfeit, Result

_GLANCE = 0.1  # seconds
_TURNS, _PLAYER, _EXCUSES = range(3)
_PULSE_BYTES = 24
# Imports and games make many objects that last, and few cycles, so collect seldom from the first import on.
_WORKER = "import gc, sys; gc.set_threshold(100_000); from sorts.lab.matches.worker import serve; serve(sys.argv[1])"


class Pulse:
    """Memory that both processes share, and that outlasts the child: whose turn it is, and how many began."""

    def __init__(self, memory: mmap) -> None:
        self._cells = memoryview(memory).cast("q")

    def turn(self, player: int | None) -> None:
        self._cells[_PLAYER] = 0 if player is None else player + 1
        self._cells[_TURNS] += 1

    def excuse(self, change: int) -> None:
        self._cells[_EXCUSES] += change

    @property
    def culprit(self) -> int | None:
        return self._cells[_PLAYER] - 1 if self._cells[_PLAYER] else None

    @property
    def timed_turn(self) -> int | None:
        """The number of the turn, if a player's clock is running."""
        return self._cells[_TURNS] if self._cells[_PLAYER] and not self._cells[_EXCUSES] else None


class _Child:
    def __init__(self) -> None:
        handle, self._pulse_file = mkstemp(prefix="sorts-")
        with open(handle, "r+b") as file:
            file.truncate(_PULSE_BYTES)
            self.pulse = Pulse(mmap(file.fileno(), 0))
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _WORKER, self._pulse_file],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the parent
        )
        self._line = ThreadPoolExecutor(1)

    def play(self, fixture: Fixture, timeout: float) -> Result | Exception | None:
        """None if the process died."""
        reply = self._line.submit(self._ask, fixture)
        turn, glances = None, 0
        # Counting glances, not the clock's time, lets a match be suspended and go on.
        while not wait([reply], _GLANCE).done:
            turn, last, culprit = self.pulse.timed_turn, turn, self.pulse.culprit
            glances = glances + 1 if turn is not None and turn == last else 0
            if culprit is not None and glances * _GLANCE >= timeout:
                reason = f"it took over {timeout:g} s for one tick"
                return fixture.forfeited(Forfeit(culprit, reason, hung=True))
        return reply.result()

    def _ask(self, fixture: Fixture) -> Result | Exception | None:
        assert self.process.stdin and self.process.stdout
        try:
            self.process.stdin.write(pickle.dumps(fixture))
            self.process.stdin.flush()
            reply: Result | Exception = pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return reply

    def end(self) -> None:
        self.process.kill()
        self._line.shutdown()
        with suppress(OSError), self.process:  # closes the pipes, and reaps it
            pass
        with suppress(OSError):
            os.unlink(self._pulse_file)


class Referee:
    """One game at a time. Another thread may `close` it in mid-game."""

    def __init__(self) -> None:
        self._child: _Child | None = None
        self._closed = False
        self._lock = Lock()

    def play(self, fixture: Fixture, timeout: float) -> Result:
        # A death counts only if it happens again in a fresh process: the first may have come from outside.
        for _ in range(2):
            child = self._living_child()
            reply = child.play(fixture, timeout)
            if not isinstance(reply, Result) or (reply.forfeit and reply.forfeit.hung):
                self._dismiss()
            if isinstance(reply, Exception):
                raise reply
            if reply is not None:
                return reply
        if self._closed:
            raise CancelledError
        reason = f"its process died with status {child.process.returncode}"
        if child.pulse.culprit is None:
            raise UserError(f"A game could not be played: {reason}.\nIt happened in: {fixture.command}")
        return fixture.forfeited(Forfeit(child.pulse.culprit, reason))

    def close(self) -> None:
        self._closed = True
        self._dismiss()

    def _living_child(self) -> _Child:
        with self._lock:
            if self._closed:
                raise CancelledError
            self._child = self._child or _Child()
            return self._child

    def _dismiss(self) -> None:
        with self._lock:
            if self._child is not None:
                self._child.end()
            self._child = None
