"""Scenario files as plain data, read without loading the simulator."""

from os.path import isfile
from pathlib import Path
from typing import Any

from sorts.files import MAPS, find_map, read_toml
from sorts.games.microrts.names import TYPES as GRID_TYPES


def types_of_map(path: Path) -> list[str]:
    """The unit types of a scenario and of its ruleset."""
    path = find_map(Path(), str(path))
    if path.suffix.lower() == ".xml":
        return []
    data = read_toml(path)
    ruleset = find_map(path.parent, str(data.get("ruleset", "")))
    return _types(data) + (_types(read_toml(ruleset)) if isfile(ruleset) else [])


def bundled_types() -> list[str]:
    """The official ruleset's come first."""
    paths = sorted(MAPS.glob("*.toml"), key=lambda path: (path.name != "orts.toml", path))
    return [name for path in paths for name in _types(read_toml(path))] + list(GRID_TYPES)


def _types(data: dict[str, Any]) -> list[str]:
    types = data.get("types")
    return list(types) if isinstance(types, dict) else []
