"""Allies, their messages and the healing types, on the input link."""

import math
from typing import Final

import numpy as np

from sorts.engine.interface import INPUT_LINK, Engine, Value
from sorts.middleware.schema.allies import ALLY, HEALER, MESSAGE
from sorts.middleware.schema.terms import YES_NO
from sorts.middleware.side import Side
from sorts.model import view as views
from sorts.model.kernel import Table
from sorts.model.mail import Message
from sorts.model.places import distances
from sorts.model.view import NOBODY, View

_REFRESH: Final = 8  # ticks
_LATELY: Final = 48
_KEPT: Final = 640
_MOST_MESSAGES: Final = 64  # on the link; the oldest goes first
_BASE: Final = 10  # in tiles, round a building

_Point = tuple[int, int]
_NOWHERE: Final = (None, None)


def write_healers(engine: Engine, side: Side) -> None:
    for kind in side.setting.types:
        if kind.heal:
            values = kind.name, kind.heal, round(kind.heal_reach)
            engine.write(engine.add(INPUT_LINK, "healer"), HEALER.names, values)


class AllyPercepts:
    """Only for a player that has allies."""

    def __init__(self, engine: Engine, side: Side) -> None:
        self._engine, self._side = engine, side
        self._allies = {engine.add(INPUT_LINK, "ally"): _Ally(side, number) for number in side.setting.allies}
        self._messages: dict[tuple[int, str], tuple[int, int]] = {}  # by sender and topic: node and tick
        self._count = 0
        self._tick = -1

    def write(self) -> None:
        view = self._side.hands.view
        if view.tick == self._tick:
            return
        self._tick = view.tick
        for message in view.mail.received if view.mail else ():
            self._post(message)
        stirred = (view.objects["side"] == views.ALLY) & (
            view.objects["shooting"] | (view.objects["hit"] > 0)
        )
        if stirred.any():
            for ally in self._allies.values():
                ally.note(view, view.objects[stirred])
        if view.tick % _REFRESH == 0:
            for node, ally in self._allies.items():
                self._engine.write(node, ALLY.names, ally.describe(view))
            for key in [key for key, (_, tick) in self._messages.items() if tick + _KEPT <= view.tick]:
                self._drop(key)

    def _post(self, message: Message) -> None:
        key = message.sender, message.topic
        if key in self._messages:
            self._drop(key)
        elif len(self._messages) == _MOST_MESSAGES:
            self._drop(next(iter(self._messages)))
        node = self._engine.add(INPUT_LINK, "message")
        self._messages[key] = node, self._tick
        self._count += 1
        content = *(message.place or _NOWHERE), message.text or None, message.amount
        self._engine.write(node, MESSAGE.names, (self._count, self._tick, *key, *content))

    def _drop(self, key: tuple[int, str]) -> None:
        self._engine.remove(self._messages.pop(key)[0])


class _Ally:
    def __init__(self, side: Side, number: int) -> None:
        self._number, self._types, self._reach = number, side.setting.types.table, _BASE * side.setting.tile
        self._home: _Point | None = None
        self._alarm: _Point | None = None
        self._front: _Point | None = None
        self._alarmed = -_LATELY
        self._fired: dict[int, int] = {}  # by soldier: the tick

    def note(self, view: View, stirred: Table) -> None:
        for thing in stirred[stirred["owner"] == self._number]:
            if not self._types["soldier"][thing["type"]]:
                theirs = view.objects[view.objects["owner"] == self._number]
                distance = self._from_buildings(theirs, _place(thing)) if thing["hit"] else None
                if distance is not None and distance <= self._reach:
                    self._alarm, self._alarmed = _place(thing), view.tick
            elif thing["shooting"]:
                self._fired[int(thing["id"])] = view.tick
                killed = thing["target"] == NOBODY
                self._front = _place(thing if killed else view.objects[view.rows[thing["target"]]])

    def describe(self, view: View) -> tuple[Value | None, ...]:
        objects = view.objects
        theirs = objects[objects["owner"] == self._number]
        kinds = self._types[theirs["type"]]
        if self._home is None and len(theirs):
            self._home = round(theirs["x"].mean()), round(theirs["y"].mean())
        strength = np.sqrt(theirs["hp"] * kinds["damage_rate"])[kinds["soldier"]].sum()
        army, own = self._middlemost(theirs), self._middlemost(objects[objects["side"] == views.OWN])
        meeting: tuple[int | None, ...] = (None, *_NOWHERE)
        if army and own:
            meeting = round(math.dist(army, own)), (army[0] + own[0]) // 2, (army[1] + own[1]) // 2
        self._fired = {unit: tick for unit, tick in self._fired.items() if view.tick - tick < _LATELY}
        team = objects[objects["side"] <= views.ALLY]
        return (
            *(self._number, int(kinds["harvests"].sum()), int(kinds["building"].sum()), round(strength)),
            *(*(self._home or _NOWHERE), *(army or _NOWHERE), *meeting),
            *(YES_NO[view.tick - self._alarmed < _LATELY], *(self._alarm or _NOWHERE)),
            *(YES_NO[len(self._fired) > 1], *(self._front or _NOWHERE)),
            None if self._front is None else self._from_buildings(team, self._front),
        )

    def _middlemost(self, things: Table) -> _Point | None:
        """The mean would lie between the army and its reinforcements, where nobody is."""
        soldiers = things[self._types["soldier"][things["type"]]]
        if not len(soldiers):
            return None
        xs, ys = soldiers["x"], soldiers["y"]
        half = len(soldiers) // 2
        return _place(soldiers[distances(soldiers, (np.sort(xs)[half], np.sort(ys)[half])).argmin()])

    def _from_buildings(self, things: Table, place: _Point) -> int | None:
        buildings = things[self._types["building"][things["type"]]]
        return round(distances(buildings, place).min()) if len(buildings) else None


def _place(thing: np.void) -> _Point:
    return round(float(thing["x"])), round(float(thing["y"]))
