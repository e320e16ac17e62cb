"""The engine's type table and state, as its JSON gives them."""

from typing import Any, Final

from sorts.games.microrts.scenario import TILE
from sorts.model.unit_types import UnitType, UnitTypes

Json = dict[str, Any]
Cell = tuple[int, int]

WAIT, STEP, HARVEST, RETURN, PRODUCE, STRIKE = range(6)
DIRECTIONS: Final = ((0, -1), (1, 0), (0, 1), (-1, 0))
_TOUCH: Final = 1.0  # a reach that covers the four neighbours, and not the corners


def read_types(table: Json) -> UnitTypes:
    return UnitTypes(_read_type(kind) for kind in table["unitTypes"])


def _read_type(kind: Json) -> UnitType:
    figures: Json = {"radius": TILE / 2, "speed": TILE / kind["moveTime"]}
    if not kind["canMove"]:
        figures = {"width": TILE, "height": TILE}
    if kind["isResource"]:
        return UnitType(kind["name"].lower(), radius=TILE / 2, max_diggers=len(DIRECTIONS))
    if kind["canAttack"]:
        figures |= {"min_damage": kind["minDamage"], "max_damage": kind["maxDamage"]}
        figures |= {"range": TILE * (kind["attackRange"] - 1), "cooldown": kind["attackTime"]}
    if kind["canHarvest"]:
        figures |= {
            "capacity": kind["harvestAmount"],
            "dig_time": kind["harvestTime"] // kind["harvestAmount"],
        }
        figures |= {"dig_reach": _TOUCH, "deliver_reach": _TOUCH}
    return UnitType(
        kind["name"].lower(),
        hp=kind["hp"],
        sight=TILE * kind["sightRadius"],
        cost=kind["cost"],
        build_time=kind["produceTime"],
        build_reach=_TOUCH if kind["canMove"] and kind["produces"] else 0,
        depot=kind["isStockpile"],
        makes=tuple(name.lower() for name in kind["produces"]),
        **figures,
    )


class Unit:
    """One unit on one tick. `action` is None while it is idle, and `aim` is the cell that the action is for."""

    __slots__ = ("action", "aim", "cell", "hp", "id", "left", "minerals", "owner", "product", "type")

    def __init__(self, unit: Json, type: int) -> None:
        self.id: int = unit["ID"]
        self.type = type
        self.owner: int = unit["player"]
        self.cell: Cell = unit["x"], unit["y"]
        self.hp: int = unit["hitpoints"]
        self.minerals: int = unit["resources"]
        self.action: int | None = None
        self.aim = self.cell
        self.left = 0  # ticks
        self.product = -1


class State:
    def __init__(self, state: Json, types: UnitTypes) -> None:
        board, numbers = state["pgs"], types.numbers
        self.tick: int = state["time"]
        self.units = {unit["ID"]: Unit(unit, numbers[unit["type"].lower()]) for unit in board["units"]}
        self.at = {unit.cell: unit for unit in self.units.values()}
        self.claims: dict[Cell, Unit] = {}  # cells that a step or a product will fill
        # The engine takes a product's cost only when it is finished.
        self.spendable: list[int] = [player["resources"] for player in board["players"]]
        for entry in state["actions"]:
            if unit := self.units.get(entry["ID"]):
                unit.left = max(entry["time"] + self._begin(unit, entry["action"], types) - self.tick, 1)

    def _begin(self, unit: Unit, action: Json, types: UnitTypes) -> int:
        """Note what a unit is doing, and return how long that takes."""
        unit.action, kind = action["type"], types[unit.type]
        if unit.action == WAIT:
            return int(action.get("parameter", 1))
        if unit.action == STRIKE:
            unit.aim = action["x"], action["y"]
            return kind.cooldown
        dx, dy = DIRECTIONS[action["parameter"]]
        unit.aim = unit.cell[0] + dx, unit.cell[1] + dy
        if unit.action in (STEP, PRODUCE):
            self.claims[unit.aim] = unit
        if unit.action == PRODUCE:
            unit.product = types.numbers[action["unitType"].lower()]
            self.spendable[unit.owner] -= types[unit.product].cost
            return types[unit.product].build_time
        return kind.dig_time * kind.capacity if unit.action == HARVEST else round(TILE / kind.speed)
