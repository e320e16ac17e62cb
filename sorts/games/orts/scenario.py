"""Scenario and ruleset files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from sorts.errors import UserError, explain_fault, suggestion
from sorts.files import MAPS, find_map, read_toml
from sorts.model.unit_types import UnitType, UnitTypes
from sorts.sections import MAX_FAULTS, Section

MAX_TILES = 512  # along a side
MAX_OBJECTS = 20_000  # at the start
MAX_TICKS = 1_000_000


def _ordered(span: tuple[int, int]) -> tuple[int, int]:
    if span[0] > span[1]:
        raise ValueError("give the least first, then the most")
    return span


Count = Annotated[int, Field(ge=0, le=MAX_OBJECTS)]
Amount = Annotated[int, Field(ge=0, le=1_000_000)]
Length = Annotated[float, Field(ge=0, le=10_000)]
Size = Annotated[int, Field(ge=1, le=1000)]
Span = Annotated[tuple[Size, Size], AfterValidator(_ordered)]
Tiles = Annotated[int, Field(ge=4, le=MAX_TILES)]


class Figures(Section):
    """A `UnitType`, within the limits that the simulator sets."""

    radius: Annotated[float, Field(ge=0, le=64)] = 0
    width: Annotated[float, Field(ge=0, le=512)] = 0
    height: Annotated[float, Field(ge=0, le=512)] = 0
    hp: Amount = 0
    armor: Amount = 0
    speed: Annotated[float, Field(ge=0, le=32)] = 0
    sight: Length = 0
    cost: Amount = 0
    build_time: Amount = 0
    range: Length = 0
    min_damage: Amount = 0
    max_damage: Amount = 0
    cooldown: Amount = 0
    capacity: Amount = 0
    dig_time: Amount = 0
    dig_reach: Length = 0
    deliver_reach: Length = 0
    build_reach: Length = 0
    depot: bool = False
    max_diggers: Amount = 0
    makes: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    heal: Amount = 0
    heal_reach: Length = 0

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        box = self.width >= 1 and self.height >= 1 and not self.radius
        if not box and not (self.radius >= 1 and not self.width and not self.height):
            raise ValueError("give either a radius, or a width and a height, of at least 1")
        if box and self.speed:
            raise ValueError("a type with a width is a building, and must have no speed")
        if self.min_damage > self.max_damage:
            raise ValueError("min-damage must not exceed max-damage")
        if self.heal and not (self.heal_reach >= 8 and self.speed):
            raise ValueError("a type that heals needs a speed, and a heal-reach of at least 8")
        if self.capacity and not self.dig_time:
            raise ValueError("a type with a capacity needs a dig-time of at least 1")
        return self


class Cliffs(Section):
    share: Annotated[float, Field(ge=0, le=0.3)] = 0.1
    blob: Span = (2, 12)


class Bases(Section):
    count: Annotated[int, Field(ge=1, le=200)] = 1  # for each player
    building: str | None = None
    units: dict[str, Count] = {}  # round each base
    apart: Length = 120
    enemy_apart: Length = 280


class Clusters(Section):
    type: str = "mineral"
    distance: Span = (60, 80)
    patches: Span = (8, 8)
    spacing: Length = 22
    minerals: Amount = 1000
    extra: Annotated[int, Field(ge=0, le=200)] = 0  # besides the one at each base


class Placement(Section):
    type: str
    at: tuple[Length, Length]
    owner: Count | None = None  # neutral without one
    count: Count = 1  # more than one are packed round the point
    hp: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    minerals: Amount | None = None


class Scenario(Section):
    """All that fixes a game but the seed. It holds its ruleset, and `model_dump` gives it back as data."""

    tile: Annotated[int, Field(ge=4, le=64)]
    types: Annotated[dict[str, Figures], Field(min_length=1, max_length=100)]
    tiles: tuple[Tiles, Tiles]
    ticks: Annotated[int, Field(ge=1, le=MAX_TICKS)]
    teams: Annotated[tuple[Count, ...], Field(min_length=1, max_length=16)] = (0, 1)
    scoring: Literal["minerals", "buildings", "economy", "units"] = "economy"
    fog: bool = False
    stock: Amount = 0
    symmetric: bool = False
    terrain: str | None = None  # drawn with `.` and `#`, a line for each row of tiles
    cliffs: Cliffs | None = None
    bases: Bases | None = None
    clusters: Clusters | None = None
    wanderers: dict[str, Count] = {}
    objects: Annotated[tuple[Placement, ...], Field(max_length=MAX_OBJECTS)] = ()

    @property
    def unit_types(self) -> UnitTypes:
        return UnitTypes(UnitType(name, **dict(figures)) for name, figures in self.types.items())

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        named = [(f"wanderers.{name}", name) for name in self.wanderers]
        named += [(f"objects.{n + 1}.type", placed.type) for n, placed in enumerate(self.objects)]
        for maker, figures in self.types.items():
            named += [(f"types.{maker}.makes", name) for name in figures.makes]
            named += [(f"types.{maker}.needs", name) for name in figures.needs]
        if self.bases is not None:
            named += [(f"bases.units.{name}", name) for name in self.bases.units]
            named += [("bases.building", self.bases.building)] if self.bases.building else []
        if self.clusters is not None:
            named.append(("clusters.type", self.clusters.type))
        for key, name in named:
            if name not in self.types:
                near = suggestion(name, self.types)
                raise ValueError(
                    f"{key}: there is no type {name!r}.{near} The types are: {', '.join(self.types)}"
                )
        return self

    @model_validator(mode="after")
    def _fits(self) -> Self:
        players = len(self.teams)
        bases = self.bases.count * players if self.bases else 0
        total = sum(self.wanderers.values()) + sum(placed.count for placed in self.objects)
        total += bases * (1 + sum(self.bases.units.values())) if self.bases else 0
        total += (bases + self.clusters.extra) * self.clusters.patches[1] if self.clusters else 0
        if total > MAX_OBJECTS:
            raise ValueError(f"it starts with {total} objects, and the limit is {MAX_OBJECTS}")
        if self.symmetric and players % 2:
            raise ValueError("symmetric: players are mirrored in pairs, so their number must be even")
        for n, placed in enumerate(self.objects, 1):
            if placed.owner is not None and placed.owner >= players:
                raise ValueError(
                    f"objects.{n}.owner: must be from 0 to {players - 1}, or left out for neutral"
                )
            width, height = (side * self.tile for side in self.tiles)
            if placed.at[0] > width or placed.at[1] > height:
                raise ValueError(f"objects.{n}.at: must be within the map, {width} by {height} points")
        if self.terrain is not None:
            rows = self.terrain.split()
            if len(rows) != self.tiles[1] or any(
                len(row) != self.tiles[0] or row.strip(".#") for row in rows
            ):
                raise ValueError(
                    f"terrain: must be {self.tiles[1]} lines of {self.tiles[0]} marks, each . or #"
                )
        return self


def load_scenario(game: str, path: Path | None = None) -> Scenario:
    """The scenario in a file, or the game's own. A bare name may also be one of the bundled files."""
    path = MAPS / f"{game}.toml" if path is None else find_map(Path(), str(path))
    return read_scenario(read_toml(path), path)


def read_scenario(data: Mapping[str, Any], path: Path) -> Scenario:
    """The scenario that this data describes. `path` is the file that it came from."""
    data = dict(data)
    name = data.pop("ruleset", "orts.toml")
    if not isinstance(name, str):
        raise UserError(f"{path}: ruleset: must be a file name in quotes")
    ruleset_path = find_map(path.parent, name)
    ruleset = read_toml(ruleset_path)
    try:
        return Scenario.model_validate(_merge(ruleset, data))
    except ValidationError as error:
        faults = error.errors()
        lines = [
            f"{ruleset_path if _has(ruleset, f['loc']) and not _has(data, f['loc']) else path}: {_explain(f)}"
            for f in faults[:MAX_FAULTS]
        ]
        raise UserError("\n".join(lines)) from None


def _merge(under: Any, over: Any) -> Any:
    if not isinstance(under, dict) or not isinstance(over, dict):
        return over
    return under | {key: _merge(under.get(key), value) for key, value in over.items()}


def _has(data: Any, keys: tuple[int | str, ...]) -> bool:
    return not keys or (isinstance(data, dict) and keys[0] in data and _has(data[keys[0]], keys[1:]))


_SECTIONS: dict[object, type[Section]] = {
    "types": Figures,
    "cliffs": Cliffs,
    "bases": Bases,
    "clusters": Clusters,
    "objects": Placement,
}


def _explain(fault: Mapping[str, Any]) -> str:
    return explain_fault(fault, lambda keys: _SECTIONS[keys[0]] if keys[1:] else Scenario)
