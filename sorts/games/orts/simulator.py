"""The ORTS world behind the `Game` interface."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from sorts.games.orts import sight, support
from sorts.games.orts.layout import Layout, Placed
from sorts.games.orts.motion import CELL
from sorts.games.orts.scenario import Placement, Scenario
from sorts.games.orts.scoring import scores, winner
from sorts.games.orts.state import BODY, ONE, PLAYER, WORLD, Ints, spawn
from sorts.games.orts.step import step, take_stock
from sorts.model.actions import ACTION
from sorts.model.kernel import Table, blank_table
from sorts.model.view import NOBODY, OBJECT, UNKNOWN, Setting, View


class _Eye:
    """One player's names for things, and its picture of the map."""

    def __init__(self, terrain: np.ndarray[tuple[int, ...], np.dtype[np.int8]], fog: bool, room: int) -> None:
        self.known = np.full_like(terrain, UNKNOWN) if fog else terrain.copy()
        self.visible = np.ones(terrain.shape, np.bool_)
        self.names = np.full((4, room), NOBODY, np.int32)
        self.tally = np.zeros(5, np.int32)
        self.view: View | None = None


class Simulator:
    def __init__(self, scenario: Scenario, seed: int, ticks: int | None = None) -> None:
        layout, types = Layout(scenario, seed), scenario.unit_types
        self.scenario, self.types, self.terrain = scenario, types, layout.terrain
        self.ticks = scenario.ticks if ticks is None else ticks
        self.players = len(scenario.teams)
        self.tick = 0

        width, height = (side * scenario.tile * ONE for side in scenario.tiles)
        # How far a round body may reach out of the cell in which it began the tick.
        bulk = int(ONE * (types.table["radius"].max() + types.table["speed"].max())) + 1
        streams = np.frombuffer(blake2b(str(seed).encode(), digest_size=24).digest(), "<u8")
        self._world = np.array(
            [(0, 0, width, height, scenario.tile * ONE, bulk, scenario.fog, *streams, 0)], WORLD
        )
        self.accounts = np.zeros(self.players + 1, PLAYER)
        self.accounts["team"] = (*scenario.teams, NOBODY)
        self._stocks, self._counts = self.accounts["stock"], self._world["count"]
        self._stocks[:-1] = scenario.stock
        self._tech = np.array(
            [
                [[other.name in names for other in types] for names in column]
                for column in zip(*((kind.makes, kind.needs) for kind in types), strict=True)
            ],
            np.int32,
        )
        self._cells = np.empty((height // CELL + 2, width // CELL + 2), np.int32)
        self._bodies = np.zeros(0, BODY)
        self._eyes = [
            _Eye(self.terrain, scenario.fog and n < self.players, 0) for n in range(self.players + 1)
        ]
        self._count = 0
        self._admit(layout.objects)
        take_stock(self._world, self._bodies, self.accounts, types.table)
        # A team lives by its buildings, or by its units if it started with none.
        self._teams = {
            team: [n for n, t in enumerate(scenario.teams) if t == team] for team in scenario.teams
        }
        self._lives_by = {
            team: "buildings" if self.accounts["buildings"][members].any() else "units"
            for team, members in self._teams.items()
        }
        self._alive, self._holdings = list(self._teams), b""
        self._mail = support.mailboxes(scenario)
        self._has_healers = any(kind.heal for kind in types)

    @property
    def over(self) -> bool:
        return self.tick >= self.ticks or len(self._alive) <= 1 < len(self._teams)

    @property
    def winner(self) -> int | None:
        if len(self._teams) == 1:
            return None
        return winner(self.scenario.scoring, self.accounts[:-1], self._alive or list(self._teams))

    @property
    def scores(self) -> list[int]:
        return scores(self.scenario.scoring, self.accounts[:-1])

    @property
    def digest(self) -> str:
        return blake2b(
            self._world["digest"].astype("<u8").tobytes() + self.terrain.tobytes(), digest_size=8
        ).hexdigest()

    def setting(self, player: int) -> Setting:
        scenario = self.scenario
        width, height = (side * scenario.tile for side in scenario.tiles)
        return Setting(
            player, scenario.teams, self.types, width, height, scenario.tile, scenario.fog, scenario.ticks
        )

    def view(self, player: int) -> View:
        eye = self._eyes[player]
        if eye.view is None or eye.view.tick != self.tick:
            objects = blank_table(self._count, OBJECT)
            world = self._world, self._bodies, self.accounts, self.types.table
            sight.observe(*world, player, self.terrain, eye.known, eye.visible, eye.names, eye.tally, objects)
            ids, rows, deaths, roster, terrain_version = eye.tally.tolist()
            stock, mail = self._stocks.item(player), self._mail.get(player)
            names = eye.names[sight.ROW, :ids], eye.names[sight.DIED, :deaths]
            eye.view = View(
                self.tick,
                stock,
                objects[:rows],
                *names,
                roster,
                eye.known,
                terrain_version,
                eye.visible,
                None,
                mail,
            )
        return eye.view

    def everything(self) -> Table:
        """An OBJECT for all that lives, by world id. This is for onlookers: no player gets it."""
        return self.view(self.players).objects

    def world_ids(self, player: int) -> Ints:
        """For each of a player's ids, the id in `everything`."""
        return self._eyes[player].names[sight.WORLD_ID, : len(self.view(player).rows)].copy()

    def shots(self, ids: Ints) -> tuple[NDArray[np.bool_], Ints]:
        """For onlookers: whether each of these living objects of the last tick fired, and at which world id."""
        return self._bodies["shooting"][ids] > 0, self._bodies["target"][ids]

    def place(self, listed: Placement) -> range:
        """Add objects between ticks, in the free places nearest their point. Returns their world ids."""
        first, onlooker = self._count, self._eyes[self.players]
        died = self.view(self.players).died.copy()
        self._admit(Layout.arrivals(self.scenario, self.terrain, self.everything(), listed))
        onlooker.view = None
        self.view(self.players).died = died
        return range(first, self._count)

    def step(self, actions: Sequence[Table]) -> None:
        for player, given in zip(range(self.players), actions, strict=True):
            view = self.view(player)
            if (
                not isinstance(given, np.ndarray)
                or (given.dtype is not ACTION and given.dtype != ACTION)
                or given.shape != view.objects.shape
            ):
                raise ValueError(f"Player {player} must return no_actions(len(view.objects)), filled in")
            sight.translate(
                self._bodies, player, self._eyes[player].names, len(view.rows), given, self._actions
            )
        treatments = (
            support.take_treatments(self._bodies, self.accounts, self.types, self._actions)
            if self._has_healers
            else None
        )
        step(
            *(self._world, self._bodies, self.accounts, self.types.table, self._tech),
            *(self._actions, self.terrain, self._cells, self._work),
        )
        if treatments:
            support.heal(self._bodies, self.types, treatments)
        if self._mail:
            support.deliver(self._mail, self.accounts)
        self.tick += 1
        self._count = self._counts.item()
        if 2 * self._count + 2 > len(self._bodies):  # each object can make one more in a tick
            self._make_room(self._count)
        if (holdings := self.accounts.tobytes()) != self._holdings:
            self._holdings = holdings
            self._alive = [
                team
                for team, members in self._teams.items()
                if any(self.accounts[self._lives_by[team]][member] for member in members)
            ]

    def _admit(self, objects: list[Placed]) -> None:
        self._count += len(objects)
        self._make_room(self._count)
        for placed in objects:
            x, y = round(placed.x * ONE), round(placed.y * ONE)
            body = self._bodies[
                spawn(self._world[0], self._bodies, self.types.table, placed.type, placed.owner, x, y)
            ]
            body["hp"], body["minerals"] = placed.hp, placed.minerals

    def _make_room(self, count: int) -> None:
        room = 4 * count + 16
        extra = room - len(self._bodies)
        self._bodies = np.concatenate((self._bodies, np.zeros(extra, BODY)), dtype=BODY)
        self._actions = np.zeros(room, ACTION)
        self._work = np.zeros((2, room), np.int32)
        for eye in self._eyes:
            eye.names = np.pad(eye.names, ((0, 0), (0, extra)), constant_values=NOBODY)
