"""Mining on a grid: each worker takes the patch with the shortest round trip that is not crowded."""

from collections import Counter
from collections.abc import Iterable
from typing import Final

from sorts.fsm.hands import Hands
from sorts.fsm.harvest import Harvest
from sorts.model.kernel import Table
from sorts.model.view import OWN
from sorts.navigation.tiles.board import FAR, Board, Grid

_TRIPS: Final = 2  # ways between patch and depot, weighed against the one way to the patch
_SHARING: Final = 4.0  # steps added for each other worker at a patch, over the sides that it has free


class TileMining:
    """It is used as `MiningCoordinator` is. Steps are booked by the game, so it needs no timetable."""

    def __init__(self, hands: Hands, board: Board) -> None:
        self.hands = hands
        self._board = board
        self._patches: dict[int, int] = {}  # by worker
        self._asking: dict[int, tuple[Harvest, bool]] = {}  # and whether it wants a depot
        self._version = -1

    def harvest(self, unit_id: int, patches: Iterable[int] | None = None) -> Harvest:
        return Harvest(self.hands, unit_id, self, None if patches is None else frozenset(map(int, patches)))

    def update(self) -> None:
        while self._asking:
            worker, loaded = self._asking.pop(next(iter(self._asking)))
            self._survey()
            here = self._board.steps_from(self._board.tiles_of(worker.body.reshape(1)))
            if loaded or not len(self._depots):
                self._send_home(worker, here)
            else:
                self._send_out(worker, here)

    def want_patch(self, worker: Harvest) -> None:
        self._patches.pop(worker.unit, None)
        self._asking[worker.unit] = worker, False

    def want_depot(self, worker: Harvest) -> None:
        self._asking[worker.unit] = worker, True

    def digging(self, worker: Harvest) -> None:
        pass

    def delivered(self, worker: Harvest) -> None:
        pass

    def thwarted(self, worker: Harvest) -> None:
        pass

    def dismiss(self, worker: Harvest) -> None:
        self._patches.pop(worker.unit, None)
        self._asking.pop(worker.unit, None)

    def _survey(self) -> None:
        navigator, types = self.hands.navigator, self.hands.setting.types.table
        if self._version != navigator.version:
            self._version, fixed = navigator.version, navigator.fixed
            self._depots = fixed[types["depot"][fixed["type"]] & (fixed["side"] == OWN)]
            self._seams = fixed[types["resource"][fixed["type"]]]
            self._home = self._board.steps_from(self._board.tiles_of(self._depots))

    def _sides(self, things: Table, steps: Grid) -> dict[int, list[int]]:
        """For each thing that can be reached, the steps to each tile beside it."""
        board, sides = self._board, {}
        for id, x, y in things[["id", "x", "y"]].tolist():
            if found := [n for i, j in board.around(board.tile_of(x, y)) if (n := steps.item(j, i)) < FAR]:
                sides[id] = found
        return sides

    def _send_home(self, worker: Harvest, here: Grid) -> None:
        depots = self._sides(self._depots, here)
        if depots:
            self._send(worker, "homebound", min(depots, key=lambda depot: min(depots[depot])))
        else:
            worker.fail("no-depot")

    def _send_out(self, worker: Harvest, here: Grid) -> None:
        seams = self._seams
        if worker.patches is not None:
            seams = seams[[id in worker.patches for id in seams["id"].tolist()]]
        out, back, crews = (
            self._sides(seams, here),
            self._sides(seams, self._home),
            Counter(self._patches.values()),
        )
        costs = {
            patch: min(steps) + _TRIPS * min(back[patch]) + _SHARING * crews[patch] / len(steps)
            for patch, steps in out.items()
            if patch in back
        }
        if costs:
            self._patches[worker.unit] = min(costs, key=costs.__getitem__)
            self._send(worker, "outbound", self._patches[worker.unit])
        else:
            worker.fail("no-path" if len(seams) else "no-minerals")

    def _send(self, worker: Harvest, state: str, target: int) -> None:
        self.hands.walkers.approach(self.hands.view, worker.unit, target, 0)
        worker.head_for(state, target, None)
