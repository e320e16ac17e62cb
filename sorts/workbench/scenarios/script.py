"""Plays a test's `[[script]]` with other players' units. A seat's own player keeps the units that no step has taken."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Final

import numpy as np

from sorts.errors import UserError
from sorts.lab.contest import Contest
from sorts.model.actions import ATTACK, STOP, no_actions
from sorts.model.geometry import gap
from sorts.model.kernel import Record, Table
from sorts.model.places import distances
from sorts.model.player import Player
from sorts.model.view import ENEMY, MOVING, NOBODY, Setting, View
from sorts.navigation import Navigator, Walkers
from sorts.workbench.scenarios.case import Case
from sorts.workbench.scenarios.files import Step
from sorts.workbench.scenarios.gauges import Gauge
from sorts.workbench.scenarios.scene import Scene

_CHASE: Final = 8  # ticks between plans for a unit that is after a foe


class Director:
    """Gives each step to its units when its time has come."""

    def __init__(self, case: Case, contest: Contest) -> None:
        self._path, self._contest, world = case.path, contest, contest.world
        self._waiting = {
            number: (step, None if step.when is None else Gauge(step.when, world))
            for number, step in enumerate(case.file.script, 1)
        }
        self._puppeteers = {
            seat: _Puppeteer(contest.players[seat], world.setting(seat))
            for seat in range(1, world.players if self._waiting else 0)
        }
        for seat, puppeteer in self._puppeteers.items():
            contest.players[seat] = puppeteer

    def follow(self, before: Scene, now: Scene) -> None:
        for _, gauge in self._waiting.values():
            if gauge is not None:
                gauge.follow(before, now)

    def direct(self, scene: Scene) -> None:
        for number, (step, gauge) in list(self._waiting.items()):
            if step.tick <= scene.tick and (gauge is None or gauge.holds(scene)):
                del self._waiting[number]
                try:
                    self._say(step) if step.do == "say" else self._cast(step, scene)
                except ValueError as error:
                    raise UserError(f"{self._path}: script.{number}.{error}") from None

    def _say(self, step: Step) -> None:
        world = self._contest.world
        mail = world.view(step.player).mail if step.player < world.players else None
        if mail is None:
            raise ValueError(f"player: player {step.player} has no ally to speak to")
        mail.say(step.topic or "", step.to[0] if step.to else None)

    def _cast(self, step: Step, scene: Scene) -> None:
        chosen = scene.objects[scene.select(step.with_)]
        if not scene.tick and not np.isin(chosen["owner"], list(self._puppeteers)).any():
            raise ValueError("with: no other player has such an object")
        for seat, puppeteer in self._puppeteers.items():
            theirs = np.isin(self._contest.world.world_ids(seat), chosen["id"][chosen["owner"] == seat])
            puppeteer.cast(np.flatnonzero(theirs).tolist(), step)


@dataclass
class _Part:
    step: Step
    leg: int = 0  # the point of `to` that it is heading for
    on_route: bool = False


class _Puppeteer:
    def __init__(self, player: Player, setting: Setting) -> None:
        self._player, self._types = player, setting.types
        self._navigator = Navigator(setting)
        self._walkers = Walkers(setting, self._navigator)
        self._parts: dict[int, _Part] = {}

    def cast(self, units: list[int], step: Step) -> None:
        for unit in units:
            self._walkers.halt(unit)
            self._parts[unit] = _Part(step)
            if step.do == "release":
                del self._parts[unit]

    def act(self, view: View) -> Table:
        actions, own = self._player.act(view), no_actions(len(view.objects))
        self._navigator.update(view)
        self._parts = {unit: part for unit, part in self._parts.items() if view.rows[unit] != NOBODY}
        enemies = view.objects[(view.objects["side"] == ENEMY) & (view.objects["hp"] > 0)]
        parties = defaultdict(list)
        for unit, part in self._parts.items():
            body, action = view.objects[view.rows[unit]], own[view.rows[unit]]
            if body["activity"] == MOVING and not self._walkers.walking(unit):
                action["kind"] = STOP
            if self._fights(view, body, part, enemies, action):
                part.on_route = False
            elif not part.on_route and part.leg < len(part.step.to):
                part.on_route = True
                parties[part.step.to[part.leg], part.step.speed].append(unit)
        for (goal, speed), units in parties.items():
            self._walkers.go(view, units, goal, speed=speed)
        for unit, _ in self._walkers.step(view, own):
            if (walker := self._parts.get(unit)) and walker.on_route:
                walker.leg, walker.on_route = walker.leg + 1, False
                walker.leg %= len(walker.step.to) + (not walker.step.loop)
        rows = view.rows[list(self._parts)]
        actions[rows] = own[rows]
        return actions

    def _fights(self, view: View, body: Record, part: _Part, enemies: Table, action: Record) -> bool:
        """Shoot the nearest enemy in range, or go for one in sight. Returns whether there is such an enemy."""
        kind, step, unit = self._types[body["type"]], part.step, int(body["id"])
        if step.targets:
            enemies = enemies[np.isin(enemies["type"], [self._types.numbers[name] for name in step.targets])]
        if step.do == "move" or not kind.armed or not len(enemies):
            return False
        foe = enemies[distances(enemies, (body["x"], body["y"])).argmin()]
        apart = gap(body, foe)
        if apart <= kind.range:
            self._walkers.halt(unit)
            if not body["reload"]:
                action["kind"], action["target"] = ATTACK, foe["id"]
            return True
        if step.do == "hold" or apart > max(kind.sight, kind.range) + foe["radius"] or not kind.speed:
            return False
        if part.on_route or not self._walkers.walking(unit) or view.tick % _CHASE == 0:
            self._walkers.go(view, [unit], (foe["x"], foe["y"]), speed=step.speed)
        return True
