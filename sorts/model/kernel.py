"""The one way that per-tick array code is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

# An array of records. Kernels take whole tables because each extra argument slows the call.
Table = NDArray[Any]
Record = Any

_F = TypeVar("_F", bound=Callable[..., Any])


def kernel(function: _F) -> _F:
    """Compile on first use and keep the result on disk. No fast-math: a seed must fix the game."""
    options: dict[str, Any] = {"cache": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(_F, njit(**options)(function))


def blank_table(rows: int, record: np.dtype[np.void]) -> Table:
    """As `np.zeros`, which spends microseconds on visiting every field of the record."""
    return np.frombuffer(bytearray(rows * record.itemsize), record)
