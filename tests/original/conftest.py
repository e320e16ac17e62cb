from collections import defaultdict
from pathlib import Path

import pytest

from sorts.engine.interface import INPUT_LINK
from sorts.games.orts import read_scenario
from sorts.lab.contest import Contest
from sorts.lab.players import load_player

AGENTS = Path(__file__).parent / "agents"


class Table:
    """A small game in which a test gives commands through real rules, and reads their working memory."""

    def __init__(self, objects, year=2008, settings=None, opponent="bot:idle", agent=None, **scenario):
        # A building each keeps the game from ending.
        corners = [("factory", 0, (470, 40)), ("factory", 1, (470, 480))]
        placed = [
            {"type": kind, "at": at, **({} if owner is None else {"owner": owner}), **dict(*more)}
            for kind, owner, at, *more in [*objects, *corners]
        ]
        scenario = read_scenario({"tiles": [32, 32], "ticks": 5000, "objects": placed, **scenario}, Path("x"))
        player = load_player(f"sorts{year}:{agent or AGENTS / 'relay.soar'}", settings=settings)
        self.contest = Contest("full", scenario, [player, load_player(opponent)], seed=0)
        self.agent = self.contest.players[0]
        self._sent = 0
        self.step()

    def step(self, ticks=1):
        for _ in range(ticks):
            self.contest.step()
        return self

    def until(self, condition, limit=600):
        for _ in range(limit):
            if condition():
                return
            self.step()
        raise AssertionError(f"Not within {limit} ticks: {self.groups()}")

    def post(self, attribute, folder=None, **parameters):
        """The command goes out in the next tick's first decision."""
        engine = self.agent.engine
        self._sent += 1
        relay = engine.add(INPUT_LINK, "relay")
        engine.write(relay, ("attribute", "folder"), (attribute, folder))
        engine.write(engine.add(relay, "with"), (*parameters, "task-id"), (*parameters.values(), self._sent))
        return self._sent

    def send(self, attribute, **parameters):
        """Give a command, and return it as it stands on the next frame."""
        number = self.post(attribute, **parameters)
        return self.step(2).answer(number)

    def answer(self, number):
        pair = next(pair for pair in self._memory()["sent"] if pair["command"]["task-id"] == number)
        return pair["command"] | {"read-at": pair.get("added-to-queue"), "answered-at": pair.get("status")}

    @property
    def link(self):
        return self._memory()["io"]["input-link"]

    def groups(self, **tests):
        found = self.link["groups"].get("group", [])
        return sorted(
            (g for g in found if tests.items() <= g.items()), key=lambda g: (g["x-pos"], g["y-pos"])
        )

    def group(self, **tests):
        (found,) = self.groups(**tests)
        return found

    def state(self, id):
        """A group's command, stickiness and three counters."""
        group = {key.replace("_", "-"): value for key, value in self.group(id=id).items()}
        keys = ("command", "sticky", "command-running", "command-success", "command-failure")
        return tuple(group[key] for key in keys)

    def _memory(self):
        objects = defaultdict(dict)
        for fact in self.agent.engine.facts():
            value = objects[fact["value"]] if fact["link"] else fact["value"]
            if fact["attribute"] in ("group", "sent"):
                objects[fact["id"]].setdefault(fact["attribute"], []).append(value)
            else:
                objects[fact["id"]][fact["attribute"]] = value
        return objects["S1"]


@pytest.fixture(scope="session")
def table():
    return Table


@pytest.fixture(scope="session")
def agents():
    return AGENTS
