"""SORTS: a real-time-strategy player whose strategy is Soar production rules."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sorts.lab.matches.match import match as match
    from sorts.lab.single import play as play
    from sorts.lab.training import train as train
    from sorts.lab.tuning.tune import tune as tune

__version__ = "0.2.0"

# Imported on first use, so that each part costs nothing to those who use another.
_FUNCTIONS = {
    "play": "sorts.lab.single",
    "match": "sorts.lab.matches.match",
    "tune": "sorts.lab.tuning.tune",
    "train": "sorts.lab.training",
}
_PARTS = ("engine", "env", "navigation", "perception")


def __getattr__(name: str) -> Any:
    if name in _FUNCTIONS:
        return getattr(import_module(_FUNCTIONS[name]), name)
    if name in _PARTS:
        return import_module(f"sorts.{name}")
    raise AttributeError(f"module 'sorts' has no attribute {name!r}")
