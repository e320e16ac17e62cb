"""Scenario files as plain data, read without loading the simulator."""

import re
import tomllib
from pathlib import Path
from typing import Any, Final

from sorts.errors import UserError
from sorts.files import MAPS, read_text
from sorts.games.microrts.names import TYPES as GRID_TYPES

# Common slips, by the text at which the parser gives up.
_SLIPS: Final = {
    r"[“”‘’]": 'Use straight quotes: "text".',  # noqa: RUF001
    r",\d": "A decimal number takes a point: 1.5.",
    r"(True|False)\b": "Write true and false in lower case.",
}


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: this is not valid TOML: {error}{_quoted(text, str(error))}") from None


def _quoted(text: str, complaint: str) -> str:
    """The line that the parser names, and how to mend it if that is plain."""
    place = re.search(r"at line (\d+), column (\d+)\)$", complaint)
    if place is None:
        return ""
    line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    advice = "".join(f"\n{remedy}" for slip, remedy in _SLIPS.items() if re.match(slip, line[column:]))
    return f"\n    {line[max(column - 60, 0) : column + 60]}{advice}"


def find_map(folder: Path, name: str) -> Path:
    """Beside the file that names it, or else among the bundled ones."""
    name = name.replace("\\", "/")
    places = (folder / name, MAPS / name, MAPS / f"{name}.toml")
    return next((path for path in places if path.is_file()), places[0])


def types_of_map(path: Path) -> list[str]:
    """The unit types of a scenario and of its ruleset."""
    path = find_map(Path(), str(path))
    if path.suffix.lower() == ".xml":
        return []
    data = read_toml(path)
    ruleset = find_map(path.parent, str(data.get("ruleset", "")))
    return _types(data) + (_types(read_toml(ruleset)) if ruleset.is_file() else [])


def bundled_types() -> list[str]:
    """The official ruleset's come first."""
    paths = sorted(MAPS.glob("*.toml"), key=lambda path: (path.name != "orts.toml", path))
    return [name for path in paths for name in _types(read_toml(path))] + list(GRID_TYPES)


def _types(data: dict[str, Any]) -> list[str]:
    types = data.get("types")
    return list(types) if isinstance(types, dict) else []
