"""Small worlds for tests, and a way to drive the middleware with no rules."""

from pathlib import Path

from sorts.engine.interface import Command
from sorts.games.orts import Simulator, read_scenario
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.settings import read_settings
from sorts.middleware.side import Side
from sorts.model.actions import no_actions


def thing(kind, owner, x, y, **more):
    return {"type": kind, "at": [x, y], **({} if owner is None else {"owner": owner}), **more}


def scenario(*objects, **keys):
    return read_scenario(
        {"tiles": [32, 32], "ticks": 5000, "objects": list(objects), **keys}, Path("test.toml")
    )


def world(*objects, seed=0, **keys):
    return Simulator(scenario(*objects, **keys), seed)


class Commander:
    """Player 0's middleware. The others stand still, unless `rival` plays them."""

    def __init__(self, world, rival=None, **settings):
        self.world = world
        self.rival = rival and rival(world.setting(1), 0)
        self.side = Side(world.setting(0), read_settings(settings, {})[0])
        self.dispatcher = Dispatcher(self.side)
        self._look()

    def _look(self):
        view = self.world.view(0)
        self.side.feel(view)
        self.side.see(view)

    def send(self, name, **parameters):
        pairs = [
            (key.replace("_", "-"), value)
            for key, values in parameters.items()
            for value in (values if isinstance(values, list) else [values])
        ]
        return self.dispatcher.obey([Command(0, name, tuple(pairs))])[0]

    def run(self, ticks):
        for _ in range(ticks):
            views = [self.world.view(player) for player in range(1, self.world.players)]
            others = [self.rival.act(view) if self.rival else no_actions(len(view.objects)) for view in views]
            self.world.step([self.side.act(), *others])
            self._look()

    def finish(self, receipt, within=1500):
        while receipt.status == "running" and within:
            self.run(1)
            within -= 1
        return receipt.status, receipt.reason

    def group(self, kind, owner=0):
        """The id of the attended group of this type that is nearest the focus."""
        groups = self.side.perception.attended
        chosen = groups["type"] == self.world.types.numbers[kind]
        return int(groups["id"][chosen & ((groups["owner"] == owner) | (owner is None))][0])

    def all(self, kind, owner=0):
        objects = self.world.everything()
        return objects[(objects["type"] == self.world.types.numbers[kind]) & (objects["owner"] == owner)]
