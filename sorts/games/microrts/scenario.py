"""A microRTS map, read from the engine's XML or from a test's situation."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from xml.etree import ElementTree

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from sorts.errors import UserError, suggestion
from sorts.files import read_text
from sorts.games.microrts.install import installed
from sorts.games.microrts.names import COMPETITION_MAPS, DEFAULT_MAP, TYPES

TILE = 16  # points along a cell's side, as in ORTS, so that distances in rules mean much the same
MAX_CELLS = 256  # along a side
_LENGTHS = (
    (8, 3000),
    (16, 4000),
    (24, 5000),
    (32, 6000),
    (64, 8000),
    (MAX_CELLS, 12000),
)  # by the longer side

_Amount = Annotated[int, Field(ge=0, le=1_000_000)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Placement(_Section):
    id: Annotated[int, Field(ge=0, lt=2**62)]
    type: str
    cell: tuple[int, int]
    owner: Literal[0, 1] | None = None
    minerals: _Amount = 0
    hp: _Amount = 0  # 0 is full health


class GridScenario(_Section):
    """All that fixes a game but the seed."""

    terrain: Annotated[tuple[str, ...], Field(min_length=1, max_length=MAX_CELLS)]  # rows of `.` and `#`
    objects: tuple[Placement, ...]
    stocks: tuple[_Amount, _Amount] = (5, 5)
    ticks: Annotated[int, Field(ge=1, le=1_000_000)] = 3000
    fog: bool = False
    table: Literal[1, 2, 3] = 2  # the version of the engine's unit type table

    @property
    def teams(self) -> tuple[int, ...]:
        return 0, 1

    @property
    def types(self) -> tuple[str, ...]:
        return TYPES

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        width, cells = len(self.terrain[0]), set()
        if not 0 < width <= MAX_CELLS or any(len(row) != width or row.strip(".#") for row in self.terrain):
            raise ValueError(f"terrain: the rows must be equally long, with 1 to {MAX_CELLS} of `.` and `#`")
        for placed in self.objects:
            (x, y), name = placed.cell, placed.type
            if name not in TYPES:
                raise ValueError(f"there is no unit type {name!r}.{suggestion(name, TYPES)}")
            if not (0 <= x < width and 0 <= y < len(self.terrain)):
                raise ValueError(f"the {name} at {x},{y} is off the map")
            if (x, y) in cells:
                raise ValueError(f"two objects stand at {x},{y}")
            if (placed.owner is None) != (name == "resource"):
                raise ValueError(f"the {name} at {x},{y}: a resource has no owner, and all else has one")
            cells.add((x, y))
        if len({placed.id for placed in self.objects}) < len(self.objects):
            raise ValueError("two objects have the same ID")
        return self


def load_scenario(map: Path | None, fog: bool = False) -> GridScenario:
    path = find_map(Path(), str(map or DEFAULT_MAP))
    return read_scenario(read_map(path) | {"fog": fog}, path)


def find_map(folder: Path, name: str) -> Path:
    """A file, or else a name within the engine's map folder, where the subfolder may be left out."""
    name, maps = name.replace("\\", "/"), installed() / "maps"
    if Path(name).suffix.lower() == ".toml":
        raise UserError(
            f"{name}: a .toml map is for the ORTS games. microrts takes XML, such as {DEFAULT_MAP}."
        )
    for path in (folder / name, maps / name):
        if path.is_file():
            return path
    known = {path.name: path.relative_to(maps).as_posix() for path in sorted(maps.rglob("*.xml"))}
    if name in known:
        return maps / known[name]
    hint = suggestion(Path(name).name, known)
    raise UserError(f"{name}: there is no such file, nor such a map in {maps}.{hint}")


def read_map(path: Path) -> dict[str, Any]:
    """The keys of a `GridScenario`, from a map in the engine's format."""
    try:
        root = ElementTree.fromstring(read_text(path).lstrip())
        width, height = int(root.attrib["width"]), int(root.attrib["height"])
        cells = "".join(root.findtext("terrain", "").split()).replace("0", ".").replace("1", "#")
        if not (0 < width <= MAX_CELLS and 0 < height <= MAX_CELLS) or len(cells) < width * height:
            raise ValueError(f"it needs 1 to {MAX_CELLS} cells along each side, and a terrain digit for each")
        ticks = next(length for side, length in _LENGTHS if max(width, height) <= side)
        return {
            "terrain": [cells[row * width : (row + 1) * width] for row in range(height)],
            "stocks": [int(player.attrib["resources"]) for player in root.iterfind("players/*")],
            "objects": [_placement(unit.attrib) for unit in root.iterfind("units/*")],
            "ticks": next((n for name, n in COMPETITION_MAPS.items() if path.match(name)), ticks),
        }
    except KeyError as error:
        raise UserError(f"{path}: this is not a microRTS map: the attribute {error} is missing") from None
    except (ElementTree.ParseError, ValueError) as error:
        raise UserError(f"{path}: this is not a microRTS map: {error}") from None


def read_scenario(data: dict[str, Any], origin: Path) -> GridScenario:
    """Objects that have no `id` are numbered after the others."""
    if isinstance(objects := data.get("objects"), list) and all(isinstance(o, dict) for o in objects):
        first = 1 + max((o["id"] for o in objects if isinstance(o.get("id"), int)), default=0)
        data = data | {"objects": [{"id": first + n} | placed for n, placed in enumerate(objects)]}
    try:
        return GridScenario.model_validate(data)
    except ValidationError as error:
        raise UserError("\n".join(f"{origin}: {_explain(fault)}" for fault in error.errors()[:20])) from None


def _placement(unit: Mapping[str, str]) -> dict[str, Any]:
    return {
        "id": int(unit["ID"]),
        "type": unit["type"].lower(),
        "cell": (int(unit["x"]), int(unit["y"])),
        "owner": None if int(unit["player"]) < 0 else int(unit["player"]),
        "minerals": int(unit["resources"]),
        "hp": int(unit["hitpoints"]),
    }


def _explain(fault: Mapping[str, Any]) -> str:
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
    return f"{key}: {fault['msg'].removeprefix('Value error, ')}".removeprefix(": ")
