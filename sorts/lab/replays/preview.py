"""What the agent would have perceived on a recorded tick, with other settings of its eyes."""

from dataclasses import fields, replace

import numpy as np
from msgspec.structs import asdict

from sorts.lab.replays import records
from sorts.lab.replays.capture import group_grid
from sorts.lab.replays.frame import Frame
from sorts.lab.replays.records import COLUMNS, SCALE, Header
from sorts.model.kernel import Table, blank_table
from sorts.model.unit_types import UnitType, UnitTypes
from sorts.model.view import ALLY, ENEMY, NEUTRAL, NOBODY, OBJECT, OWN, Setting, View
from sorts.perception import Perception, Vision

_GROUP, _HELD = map(COLUMNS["objects"].index, ("group", "held"))


def preview(header: Header, frame: Frame, vision: records.Vision) -> Frame:
    """The frame, regrouped by today's perception. Held groups stay whole, and all groups get new ids."""
    tables = {name: grid.copy() for name, grid in frame.tables.items()}
    seen = frame.column("objects", "seen") > 0
    known = np.concatenate([tables["objects"][:-1, seen], tables["remembered"]], axis=1)
    types = UnitTypes(UnitType(**asdict(kind)) for kind in header.types)
    setting = Setting(
        header.player, tuple(header.teams), types, header.width, header.height, header.tile, True, 2
    )
    names = [field.name for field in fields(Vision) if hasattr(vision, field.name)]
    perception = Perception(setting, Vision(**{name: getattr(vision, name) for name in names}))

    # It sees everything once, and then only what is in sight, so that it remembers the rest.
    objects = _objects(header, types, dict(zip(COLUMNS["remembered"], known, strict=True)))
    in_sight = (objects["id"] < seen.sum()) | (objects["side"] < ENEMY)
    perception.see(_view(header, 0, objects, np.ones(len(objects), bool)))
    for group in np.unique(known[_GROUP][known[_HELD] > 0]):
        perception.hold(objects["id"][known[_GROUP] == group].tolist())
    perception.see(_view(header, 1, objects, in_sight))

    groups = np.array([perception.group_of(name) for name in range(len(objects))], np.int32)
    tables["objects"][_GROUP, seen], tables["remembered"][_GROUP] = np.split(groups, [seen.sum()])
    tables["groups"] = group_grid(perception.groups)
    tables["sectors"] = perception.feature_groups.T.astype(np.int32, order="C")
    return replace(frame, tables=tables, vision=vision)


def _objects(header: Header, types: UnitTypes, columns: dict[str, Table]) -> Table:
    objects = blank_table(len(columns["id"]), OBJECT)
    objects["id"], objects["target"] = np.arange(len(objects)), NOBODY
    for name in ("type", "owner", "hp", "activity", "minerals", "shooting"):
        objects[name] = columns[name]
    objects["x"] = np.clip(columns["x"] / SCALE, 0, header.width - 1 / SCALE)
    objects["y"] = np.clip(columns["y"] / SCALE, 0, header.height - 1 / SCALE)
    kinds = types.table[objects["type"]]
    objects["radius"] = kinds["radius"]
    objects["half_width"], objects["half_height"] = kinds["width"] / 2, kinds["height"] / 2
    sides = [ALLY if team == header.teams[header.player] else ENEMY for team in header.teams]
    sides[header.player] = OWN
    objects["side"] = np.array([*sides, NEUTRAL])[objects["owner"]]
    return objects


def _view(header: Header, tick: int, objects: Table, shown: Table) -> View:
    rows = np.where(shown, np.cumsum(shown) - 1, NOBODY).astype(np.int32)
    terrain, visible = np.zeros(header.tiles, np.int8), np.zeros(header.tiles, bool)
    return View(tick, 0, objects[shown], rows, np.zeros(0, np.int32), tick, terrain, 0, visible)
