"""A player's eyes: memory of what was seen, grouping, attention and feature maps."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sorts.perception.eyes import Perception
    from sorts.perception.proximity import group
    from sorts.perception.summary import GROUP
    from sorts.perception.vision import FEATURES, Vision

__all__ = ["FEATURES", "GROUP", "Perception", "Vision", "group"]

_HOMES = {
    "FEATURES": "vision",
    "GROUP": "summary",
    "Perception": "eyes",
    "Vision": "vision",
    "group": "proximity",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that reading the settings does not load numba."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value
