"""The one way that per-tick array code is compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
from numba.core import config, event
from numpy.typing import NDArray

from sorts.model.compiling import Kernel

# An array of records. Kernels take whole tables because each extra argument slows the call.
Table = NDArray[Any]
Record = Any

_F = TypeVar("_F", bound=Callable[..., Any])


def kernel(function: _F) -> _F:
    """Compile on first use and keep the result on disk. No fast-math: a seed must fix the game.

    A kernel cannot make or return an array: without reference counts, calls between kernels cost far less.
    """
    return function if config.DISABLE_JIT else cast(_F, Kernel(function))  # type: ignore[attr-defined]


@contextmanager
def announcing(compiling: Callable[[], object]) -> Iterator[None]:
    """Call this once, if a kernel is not on disk and has to be compiled."""
    with event.install_listener("numba:compile", _FirstCompile(compiling)):
        yield


class _FirstCompile(event.Listener):
    def __init__(self, compiling: Callable[[], object]) -> None:
        self._compiling = cache(compiling)

    def on_start(self, _: object) -> None:
        self._compiling()

    def on_end(self, _: object) -> None:
        pass


def blank_table(rows: int, record: np.dtype[np.void]) -> Table:
    """As `np.zeros`, which spends microseconds on visiting every field of the record."""
    return np.ndarray(rows, record, bytearray(rows * record.itemsize))
