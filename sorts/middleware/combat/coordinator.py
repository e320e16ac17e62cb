"""Squads, and the tick's calls to the combat kernels."""

import math
from collections.abc import Sequence

import numpy as np

from sorts.fsm.attack import Attack
from sorts.fsm.behaviour import Event
from sorts.fsm.hands import Hands
from sorts.middleware.combat.aim import aim
from sorts.middleware.combat.arc import assign_posts, find_front
from sorts.middleware.combat.fighters import CELL, FIGHTER, add_lurkers, index_sides
from sorts.middleware.combat.front import MARK
from sorts.middleware.combat.matching import are_standing, choose_victim, match_types
from sorts.middleware.combat.positions import new_scores, position
from sorts.middleware.combat.squad import Leash, Squad
from sorts.middleware.combat.tactics import TACTIC_TABLE
from sorts.middleware.schema.commands import TACTICS
from sorts.model.kernel import Table
from sorts.model.places import Point
from sorts.model.view import ENEMY, NOBODY, OBJECT
from sorts.navigation.clearance import Points
from sorts.perception import Perception

REVIEW = 8  # ticks between looks at where a squad's targets are
PATIENCE = 480  # ticks with no shot and no ground gained, before a squad gives up

# Steps that are worth walking for a favoured enemy. Among moving ones, a long walk draws too much fire.
_DETOUR_STANDING = 16.0
_DETOUR_MOVING = 3.0
_WARNING = 2 * REVIEW  # ticks of an enemy's walking that an evading squad keeps outside its range
_NOWHERE = np.zeros((0, 3))


class AttackCoordinator:
    """Call `begin` with each view, `position` before the walkers step, and `fire` after."""

    def __init__(self, hands: Hands, perception: Perception) -> None:
        self.hands = hands
        self.perception = perception
        self.squads: dict[Squad, None] = {}
        self.fighters = np.zeros(0, FIGHTER)
        self.tactics = TACTIC_TABLE
        setting = hands.setting
        self._types = setting.types.table
        self._bulk = max(kind.radius + max(kind.width, kind.height) / 2 for kind in setting.types)
        self._cells = np.empty((2, int(setting.height / CELL) + 1, int(setting.width / CELL) + 1), np.int32)
        self._scene = self._room = np.zeros(0, OBJECT)  # the view, and after its rows those that lurk
        self._foes = 0
        self._in_contact = False
        self._standoff = 0  # ticks that fighters have faced the enemy since the last shot
        self._scores = new_scores()

    def begin(self) -> None:
        view = self.hands.view
        if len(view.rows) > len(self.fighters):
            self.fighters = np.concatenate((self.fighters, np.zeros(len(view.rows), FIGHTER)), dtype=FIGHTER)
            self._work = np.empty((3, len(self.fighters)), np.int32)
            self._marks = np.zeros(len(self.fighters), MARK)
            self._room = np.zeros(len(self.fighters), OBJECT)
        self._scene = view.objects
        if self.hands.setting.fog and len(self.perception.known) > len(view.objects):
            known, tracks = self.perception.known, self.perception.tracks
            count = add_lurkers(view.objects, view.rows, known, tracks, self._types, view.tick, self._room)
            self._scene = self._room[:count]
        dead = view.died.tolist()
        for squad in list(self.squads):
            if dead and squad.targets:
                squad.targets.difference_update(dead)
            if (
                view.tick >= squad.next_review
                or squad.target in dead
                or (self._in_contact and self._has_new_wounded(squad))
            ):
                self._review(squad)

    def direct(self, squad: Squad, units: Sequence[int]) -> bool:
        """Point a squad at the nearest of its targets. Returns False if none is known any more."""
        assert squad.targets is not None
        rows = self.perception.known_rows[sorted(squad.targets)]
        targets = self.perception.known.take(rows[rows != NOBODY])
        if not len(targets):
            return False
        if squad.leash:
            targets = targets[squad.leash.allows(targets, self._reach(self._members(units)))]
            if not len(targets):
                squad.target, squad.goal = NOBODY, squad.leash.anchor
                self.fighters["target"][list(squad.units)] = NOBODY
                return True
        x, y = self._center(units)
        distances = np.hypot(targets["x"] - x, targets["y"] - y)
        distances[targets["id"] == squad.target] -= 2 * self.hands.setting.tile  # no dithering between two
        nearest = targets[distances.argmin()]
        squad.target = int(nearest["id"])
        self.fighters["target"][list(squad.units)] = squad.target
        place = float(nearest["x"]), float(nearest["y"])
        # A far target may drift a long way before the route to it is out of date.
        if math.dist(place, squad.goal) > max(self.hands.setting.tile, distances.min() / 5):
            squad.goal = place
        return True

    def position(self) -> None:
        hands, objects = self.hands, self._scene
        if not len(objects):
            self._foes = 0
            return
        self._foes = index_sides(objects, self._types, self._cells, self._work[0])
        if self.squads and (self._foes or self._in_contact):
            self._in_contact = self._foes > 0
            space = hands.navigator.space(hands.view)
            self._standoff = self._standoff + 1 if self.fighters["contact"].any() else 0
            count = position(
                *(objects, self._types, self.fighters, self.tactics, hands.actions, space),
                *(self._standoff, self._scores, *self._scratch()),
            )
            for unit in self._work[2, :count].tolist():
                hands.wake(unit, Event.CONTACT if self.fighters["contact"][unit] else Event.CLEAR)

    def fire(self) -> None:
        """Every loaded weapon fires, under orders or not."""
        if self._foes:
            hands = self.hands
            if aim(self._scene, self._types, self.fighters, hands.actions, hands.view.tick, *self._scratch()):
                self._standoff = 0

    def _scratch(self) -> tuple[float, Table, Table, Table]:
        return float(self._bulk), self._cells, self._work, self._marks

    def _center(self, units: Sequence[int]) -> Point:
        objects, rows = self.hands.view.objects, self.hands.view.rows[units]
        return float(objects["x"][rows].sum()) / len(rows), float(objects["y"][rows].sum()) / len(rows)

    def _members(self, units: Sequence[int]) -> Table:
        found: Table = self.hands.view.objects.take(self.hands.view.rows[units])
        return found

    def _reach(self, ours: Table) -> float:
        return float(self._types["range"][ours["type"]].max())

    def _gunners(self) -> Table:
        """The enemies, in sight or remembered, that are there to shoot."""
        known, types = self.perception.known, self._types
        gunners: Table = known.compress(
            (known["side"] == ENEMY) & (types["armed"] & ~types["harvests"])[known["type"]]
        )
        return gunners

    def _has_new_wounded(self, squad: Squad) -> bool:
        return bool(squad.wounded and squad.wounded.have_grown(self._members(list(squad.units)), self._types))

    def _review(self, squad: Squad) -> None:
        hands, units = self.hands, list(squad.units)
        everyone = [attack for unit in units if isinstance(attack := hands.behaviours[unit], Attack)]
        squad.next_review = hands.view.tick + REVIEW
        attackers = self._spare_wounded(squad, everyone) if squad.wounded else everyone
        units = [attack.unit for attack in attackers]
        if attackers:
            ended, reason = self._judge(squad, attackers, units)
        else:
            ended, reason = all(attack.state == "sheltering" for attack in everyone), "withdrawn"
        if attackers and not ended:
            self._deploy(squad, units)
            loose = self._lead(squad, attackers) if squad.march else attackers
            ended, reason = loose is None, "no-path"
            steered = self.fighters["steered"]
            for attack in loose or ():
                if not steered[attack.unit]:
                    attack.follow()
        for attack in everyone if ended else ():
            hands.end(attack, reason)

    def _judge(self, squad: Squad, attackers: list[Attack], units: list[int]) -> tuple[bool, str | None]:
        """Note the squad's progress. Returns whether its order has ended, and why if it has failed."""
        tick, center = self.hands.view.tick, self._center(units)
        distance = math.dist(center, squad.goal)
        gaining = distance < squad.nearest - self.hands.setting.tile
        if gaining:
            squad.nearest = distance
        if squad.targets is None:
            squad.arrived = all(attack.state == "guarding" for attack in attackers)
            done, lost = squad.arrived and not squad.lasting, False
        else:
            done, lost = not squad.targets, not self.direct(squad, units)
        if squad.lasting and squad.arrived:
            squad.settled = True
        if gaining or squad.settled or (squad.march and squad.march.under_way):
            squad.last_gain = tick
        if squad.leash:
            self._tie(squad, squad.leash, units, gaining)
        stalled = tick > max(squad.last_gain, self.fighters["last_fired"][units].max()) + PATIENCE
        return bool(done or lost or stalled), None if done else "target-lost" if lost else "no-progress"

    def _tie(self, squad: Squad, leash: Leash, units: list[int], gaining: bool) -> None:
        """The short-ranged get more rope, so that all go after the same enemies."""
        fighters, ours = self.fighters, self._members(units)
        if not leash.fixed and not fighters["contact"][units].any():
            on_route = squad.march is not None and any(wing.stops for wing in squad.march.wings)
            leash.drag(self._center(units), None if on_route else squad.goal, gaining or on_route)
        fighters["anchor_x"][units], fighters["anchor_y"][units] = leash.anchor
        fighters["leash"][units] = leash.length + self._reach(ours) - self._types["range"][ours["type"]]

    def _spare_wounded(self, squad: Squad, everyone: list[Attack]) -> list[Attack]:
        """Take the wounded out of the fight, and put back those that may return. Returns the fit."""
        assert squad.wounded is not None
        shelters = squad.wounded.sort(self._members(list(squad.units)), self._gunners(), self._types)
        for attack in everyone:
            if attack.unit in shelters:
                place = shelters[attack.unit]
                self.fighters[attack.unit] = 0
                attack.withdraw(None if place is None else self.hands.on_map(place))
            elif attack.withdrawn:
                squad.arm(attack.unit)
                attack.resume()
                if squad.march:
                    squad.march.forget(attack.unit)
        return [attack for attack in everyone if not attack.withdrawn]

    def _lead(self, squad: Squad, attackers: list[Attack]) -> list[Attack] | None:
        """March the wings that are not in a fight. Returns the other units, or None if there is no way."""
        assert squad.march is not None
        by_unit = {attack.unit: attack for attack in attackers}
        wings = squad.march.muster(self._members(list(by_unit)), squad.goal, squad.tolerance)
        longest, loose = max(wing.ticks_left for wing, _ in wings), []
        for wing, ours in wings:
            its = [by_unit[unit] for unit in ours["id"].tolist()]
            if self._is_engaged(squad, ours, has_stops=bool(wing.stops)):
                wing.break_ranks()
                loose += its
                continue
            haste = (
                1 if longest <= wing.ticks_left + REVIEW or not wing.ticks_left else wing.ticks_left / longest
            )
            dangers = self._dangers(ours) if squad.evades else _NOWHERE
            if not wing.lead(ours, squad.goal, REVIEW, haste, dangers):
                return None
            for attack in its:
                attack.keep_rank(wing.arrived)
        return loose

    def _is_engaged(self, squad: Squad, ours: Table, has_stops: bool) -> bool:
        """Ranks give way to the firing arc shortly before a fight, but only a fight takes them off a route."""
        fighters, tactic = self.fighters.take(ours["id"]), self.tactics[TACTICS.index(squad.tactic)]
        if has_stops:
            return bool(tactic["distracted"] and fighters["contact"].any())
        to_post = np.hypot(fighters["post_x"] - ours["x"], fighters["post_y"] - ours["y"])
        near = to_post < tactic["alert"] * self._types["speed"][ours["type"]]
        return bool((fighters["contact"] | (fighters["posted"] & near)).any())

    def _dangers(self, ours: Table) -> Points:
        """The circles that the middle of these units must keep out of."""
        foes = self._gunners()
        kinds, size = (
            self._types.take(foes["type"]),
            np.hypot(foes["half_width"], foes["half_height"]) + foes["radius"],
        )
        bulk = 1.5 * math.sqrt(len(ours)) * ours["radius"].max()
        return np.column_stack(
            (foes["x"], foes["y"], 1.1 * (kinds["range"] + size + bulk) + _WARNING * kinds["speed"])
        )

    def _deploy(self, squad: Squad, units: list[int]) -> None:
        """Give out posts round the targets and the soldiers in the way, or else round the target building."""
        view, types, tactic = self.hands.view, self._types, self.tactics[TACTICS.index(squad.tactic)]
        if squad.posts:
            squad.posts.clear()
            self.fighters["posted"][units] = False
        if squad.matches or squad.concentrates:
            self.fighters["matched"][units] = self.fighters["fixed"][units] = False
        if not self._foes or not squad.fights:
            return
        ours, foes = self._members(units), self._scene.compress(self._scene["side"] == ENEMY)
        ours = ours.compress(types["armed"][ours["type"]])
        if squad.leash and len(ours):
            foes = foes.compress(squad.leash.allows(foes, self._reach(ours)))
        front, soldiers = foes["id"] == squad.target, types["soldier"][foes["type"]]
        crossing = squad.matches and bool(self._match(ours, foes[soldiers]))
        if tactic["distracted"]:
            if (front & soldiers).any():
                front = soldiers & np.isin(foes["id"], list(squad.targets or ()))
            # Types that are to cross over must begin before they are under fire.
            find_front(types, ours, foes, tactic["alert"] * (2 if crossing else 1), front)
        if pitched := (front & soldiers).any():
            front &= soldiers
        elif not (front & types["building"][foes["type"]]).any():
            return
        space, foes, numbers = (
            self.hands.navigator.space(view),
            foes.compress(front),
            set(ours["type"].tolist()),
        )
        prey = self._match(ours, foes) if crossing and pitched else {}
        standing = (bool(prey) or squad.concentrates) and are_standing(foes)
        if prey or squad.concentrates:
            self.fighters["detour"][units] = _DETOUR_STANDING if standing else _DETOUR_MOVING
        for number in numbers:
            alike, theirs = ours.compress(ours["type"] == number), foes
            if number in prey:
                theirs = foes[foes["type"] == prey[number]]
                self.fighters["prey"][alike["id"]] = prey[number]
                self.fighters["matched"][alike["id"]] = True
            if squad.concentrates and pitched:
                victims = self._concentrate(squad, number, alike, theirs)
                theirs = victims if standing else theirs
            placed, posts = assign_posts(alike, theirs, types[number], tactic, space)
            for field_name, values in (("post_x", posts[:, 0]), ("post_y", posts[:, 1]), ("posted", True)):
                self.fighters[field_name][placed["id"]] = values
            squad.posts.update(zip(placed["id"].tolist(), map(tuple, posts.tolist()), strict=True))

    def _match(self, ours: Table, foes: Table) -> dict[int, int]:
        return match_types(self._types, *(sorted(set(side["type"].tolist())) for side in (ours, foes)))

    def _concentrate(self, squad: Squad, number: int, alike: Table, foes: Table) -> Table:
        """Set the units of one type on one victim, if any is worth it. Returns the enemies to close on."""
        victim = choose_victim(self._types, alike, foes, squad.victims.get(number, NOBODY))
        squad.victims[number] = victim
        if victim == NOBODY:
            return foes
        self.fighters["victim"][alike["id"]], self.fighters["fixed"][alike["id"]] = victim, True
        chosen: Table = foes[foes["id"] == victim]
        return chosen
