"""Paths, avoidance and free space. Each name loads its module on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sorts.navigation.clearance import clearance_at as clearance_at
    from sorts.navigation.clearance import is_clear as is_clear
    from sorts.navigation.navigator import Navigator as Navigator
    from sorts.navigation.pathfinder import Pathfinder as Pathfinder
    from sorts.navigation.sites import find_site as find_site
    from sorts.navigation.steering import Space as Space
    from sorts.navigation.steering import steer as steer
    from sorts.navigation.walkers import Walkers as Walkers
    from sorts.navigation.walking import ARRIVED as ARRIVED
    from sorts.navigation.walking import NO_PATH as NO_PATH
    from sorts.navigation.walking import STUCK as STUCK

_HOMES = {
    "ARRIVED": "walking",
    "NO_PATH": "walking",
    "STUCK": "walking",
    "Navigator": "navigator",
    "Pathfinder": "pathfinder",
    "Space": "steering",
    "Walkers": "walkers",
    "clearance_at": "clearance",
    "find_site": "sites",
    "is_clear": "clearance",
    "steer": "steering",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
