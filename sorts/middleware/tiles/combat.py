"""The attack coordinator on a grid. It keeps squads as in any game, and steps and strikes by looking ahead."""

from typing import Final

import numpy as np

from sorts.fsm.behaviour import Event
from sorts.fsm.hands import Hands
from sorts.middleware.combat.coordinator import AttackCoordinator
from sorts.middleware.combat.squad import Squad
from sorts.middleware.tiles.choice import CARRY_ON, STEP, WAIT, cast, choose, is_threatened, new_stage
from sorts.middleware.tiles.skirmish import ACTOR, STEPPING, pick_victim, strike
from sorts.model.actions import ATTACK, MOVE, NOTHING, STOP
from sorts.model.kernel import Table
from sorts.model.view import ENEMY, NOBODY, OWN
from sorts.navigation.tiles.board import AROUND, FREE, Tile
from sorts.navigation.tiles.walkers import TileWalkers
from sorts.perception import Perception

# For each tactic: the minerals that a step toward the target is worth, and the weight of own losses.
_TEMPERS: Final = {"kite": (0.03, 1.15), "stand": (0.1, 0.9), "rush": (1.0, 0.5), "raid": (0.1, 3.0)}
_TEMPERS["line"] = _TEMPERS["kite"]
_UNORDERED: Final = (0.3, 1.0)  # a unit under no attack order leaves its work only for a clear gain
_IMPATIENCE: Final = 0.002  # added to the first for each tick that a fighter has stood
_CONTACT: Final = 5  # tiles within which an attack-move turns aside
_CHOICES: Final = 24  # played out in a tick at most; the other units strike if they can, or wait their turn


class TileCombat(AttackCoordinator):
    def __init__(self, hands: Hands, perception: Perception, walkers: TileWalkers) -> None:
        super().__init__(hands, perception)
        self._walkers, self._board = walkers, walkers.board
        self._stage = new_stage()
        self._everyone = np.zeros(0, ACTOR)
        self._waiting_since: dict[int, int] = {}
        self._engaged: set[int] = set()

    def position(self) -> None:
        """Give each armed unit that is free its step or its blow, unless it is to go on with its work."""
        view, tile = self.hands.view, self.hands.setting.tile
        objects, armed = view.objects, self.hands.setting.types.table["armed"]
        free = (objects["reload"] == 0) & (objects["side"] == OWN) & armed[objects["type"]]
        rows = np.flatnonzero(free & (self.hands.actions["kind"] == NOTHING)).tolist()
        if not rows:
            return
        assert view.claims is not None
        if len(self._everyone) < 2 * len(objects):
            self._everyone = np.zeros(4 * len(objects), ACTOR)
        count = cast(objects, self.hands.setting.types.table, view.claims, tile, self._everyone)
        everyone, choices = self._everyone[:count], 0
        enlisted = self.fighters["enlisted"]
        squads = {unit: squad for squad in self.squads for unit in squad.units if enlisted[unit]}
        ids = objects["id"].tolist()
        everyone["working"][: len(ids)] |= (objects["side"] == OWN) & np.array(
            [id not in squads for id in ids]
        )
        turn = view.tick * _CHOICES % len(rows) if len(rows) > _CHOICES else 0
        for row in rows[turn:] + rows[:turn]:
            unit, squad = ids[row], squads.get(ids[row])
            here = int(everyone["x"][row]), int(everyone["y"][row])
            if not is_threatened(everyone, row):
                move = pick_victim(everyone, everyone[row], 0)
                if move == NOBODY:
                    move = self._hunt(unit, here, squad) if squad else CARRY_ON
            elif (choices := choices + 1) <= _CHOICES:
                move = self._think(everyone, row, unit, here, squad)
            else:
                move = pick_victim(everyone, everyone[row], 0)
                move = WAIT if move == NOBODY else move
            self._make(everyone, row, unit, here, move)

    def fire(self) -> None:
        """On a grid a blow takes the place of a step, so `position` has dealt them all."""

    def _think(self, everyone: Table, row: int, unit: int, here: Tile, squad: Squad | None) -> int:
        view, walkers = self.hands.view, self._walkers
        zeal, caution = _TEMPERS[squad.tactic] if squad else _UNORDERED
        intended = self._hunt(unit, here, squad) if squad else CARRY_ON
        if intended == CARRY_ON:
            ahead = walkers.intention(view, unit, here)
            intended = (
                _step(here, ahead) if ahead else CARRY_ON if walkers.walking(unit) and not squad else WAIT
            )
        if squad and intended <= STEP:
            zeal += _IMPATIENCE * (view.tick - self._waiting_since.get(unit, view.tick)) / caution
        kind = self.hands.setting.types[view.objects["type"][row]]
        chore = max(kind.dig_time * kind.capacity, 1)
        return choose(everyone, row, self._board.tolls(view), intended, chore, zeal, caution, *self._stage)

    def _hunt(self, unit: int, here: Tile, squad: Squad) -> int:
        """Each goes for the target that is nearest to itself. With none, it keeps to its walk."""
        view, known, board = self.hands.view, self.perception.known, self._board
        if squad.targets is None:
            prey = known[known["side"] == ENEMY]
        else:
            rows = self.perception.known_rows[sorted(squad.targets)]
            prey = known[rows[rows != NOBODY]]
        if walks := squad.targets is None or squad.in_ranks:
            x, y = board.middle(here)
            prey = prey[np.hypot(prey["x"] - x, prey["y"] - y) <= _CONTACT * board.tile]
        if len(prey) and (squad.leash or squad.matches or squad.concentrates):
            prey = self._narrow(unit, squad, prey)
        if (
            squad.prefer == "workers"
            and (workers := self.hands.setting.types.table["harvests"][prey["type"]]).any()
        ):
            prey = prey[workers]
        self.fighters["contact"][unit] = walks and len(prey)
        if walks and bool(len(prey)) != (unit in self._engaged):
            self._engaged ^= {unit}
            self.hands.wake(unit, Event.CONTACT if len(prey) else Event.CLEAR)
        if not len(prey):
            return CARRY_ON
        ahead = board.next_tile(view, here, board.tiles_of(prey))
        return _step(here, ahead) if ahead and board.tolls(view)[ahead[1], ahead[0]] == FREE else WAIT

    def _narrow(self, unit: int, squad: Squad, prey: Table) -> Table:
        """Those of the prey that its squad's conduct leaves to a unit."""
        types, ours = self._types, self._members(list(squad.units))
        ours, number = ours[types["armed"][ours["type"]]], int(self._members([unit])["type"][0])
        if squad.leash:
            prey = prey[squad.leash.allows(prey, types["range"][number])]
        soldiers = prey[types["soldier"][prey["type"]]]
        if squad.matches:
            matched = self._match(ours, soldiers)
            if number in matched:
                prey = soldiers = soldiers[soldiers["type"] == matched[number]]
        if squad.concentrates and len(soldiers):
            prey = self._concentrate(squad, number, ours[ours["type"] == number], soldiers)
        return prey

    def _make(self, everyone: Table, row: int, unit: int, here: Tile, move: int) -> None:
        hands, me = self.hands, everyone[row]
        if move == WAIT:
            self._waiting_since.setdefault(unit, hands.view.tick)
            hands.do(unit, STOP)
            return
        self._waiting_since.pop(unit, None)
        if move >= 0:
            strike(me, everyone[move], 0)
            hands.do(unit, ATTACK, int(hands.view.objects["id"][move]))
            self.fighters["last_fired"][unit] = hands.view.tick
        elif move <= STEP:
            dx, dy = AROUND[STEP - move]
            ahead = here[0] + dx, here[1] + dy
            me["doing"], me["free_at"], me["aim_x"], me["aim_y"] = STEPPING, me["stride"], *ahead
            self._board.claim(hands.view, ahead)
            hands.do(unit, MOVE, at=self._board.middle(ahead))


def _step(here: Tile, ahead: Tile) -> int:
    return STEP - AROUND.index((ahead[0] - here[0], ahead[1] - here[1]))
