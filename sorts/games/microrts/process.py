"""The line to the engine's process. Whatever goes wrong with it ends that process."""

import atexit
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from signal import strsignal
from threading import Event, Thread
from typing import Any

import msgspec

from sorts.errors import UserError
from sorts.games.microrts.install import JARS, JAVA_ADVICE, installed

TIMEOUT = 60.0  # seconds for one answer
_GLANCE = 0.25
_LAST_BREATH = 2.0  # seconds for a dying process to give its own status, before it is killed


class EngineError(UserError):
    """The engine died, hung or failed. `player` is the seat of the bot that caused it, if one did."""

    def __init__(self, message: str, player: int | None = None) -> None:
        super().__init__(message)
        self.player = player


class EngineProcess:
    def __init__(self) -> None:
        folder = installed()
        self.child = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("host.py"), *(folder / jar for jar in JARS)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # the engine prints a stack trace for each clash of a bot's orders
            start_new_session=True,  # Ctrl-C is for the parent
        )
        self._glances: int | None = None  # at the answer that is awaited
        self._hung = False
        self._ended = Event()
        Thread(target=self._watch, daemon=True).start()
        if "error" in (greeting := self._exchange(b"")):
            self.end()
            raise EngineError(f"Java could not start: {greeting['error']}\n{JAVA_ADVICE}")

    def ask(self, *request: object) -> dict[str, Any]:
        reply = self._exchange(msgspec.json.encode(request) + b"\n")
        if "error" in reply:
            self.end()
            who = "bot" if "player" in reply else "engine"
            raise EngineError(f"The microRTS {who} failed: {reply['error']}", reply.get("player"))
        return reply

    def _exchange(self, line: bytes) -> dict[str, Any]:
        assert self.child.stdin and self.child.stdout
        self._glances = 0
        try:
            self.child.stdin.write(line)
            self.child.stdin.flush()
            reply: dict[str, Any] = msgspec.json.decode(self.child.stdout.readline())
        except (OSError, ValueError, msgspec.DecodeError):
            with suppress(subprocess.TimeoutExpired):
                self.child.wait(_LAST_BREATH)
            self.end()
            if self._hung:
                raise EngineError(
                    f"The microRTS engine gave no answer for {TIMEOUT:g} s, and was ended."
                ) from None
            status = self.child.returncode
            cause = f"of signal {-status} ({strsignal(-status)})" if status < 0 else f"with status {status}"
            raise EngineError(f"The microRTS engine died {cause}.") from None
        self._glances = None
        return reply

    @property
    def ready(self) -> bool:
        return self._glances is None and self.child.poll() is None

    def end(self) -> None:
        self._ended.set()
        self.child.kill()
        with suppress(OSError), self.child:  # closes the pipes, and reaps it
            pass

    def _watch(self) -> None:
        # Counting glances, not the clock's time, lets a game be suspended and go on.
        while not self._ended.wait(_GLANCE):
            if (glances := self._glances) is not None:
                self._glances = glances + 1
                if glances * _GLANCE >= TIMEOUT:
                    self._hung = True
                    self.child.kill()


_spare: list[EngineProcess] = []  # a JVM takes a second to start and more to warm up, so one is kept


def borrow() -> EngineProcess:
    while _spare:
        if (process := _spare.pop()).ready:
            return process
        process.end()
    return EngineProcess()


def give_back(process: EngineProcess) -> None:
    if process.ready and not _spare:
        _spare.append(process)
    else:
        process.end()


@atexit.register
def end_spare() -> None:
    while _spare:
        _spare.pop().end()
