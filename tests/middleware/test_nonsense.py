"""Commands drawn at random from the schema, sensible and senseless: each is answered, and the game goes on."""

import math
from collections import Counter
from random import Random

import pytest

from sorts.agent import Agent
from sorts.engine.interface import Command
from sorts.errors import MissingExtraError
from sorts.files import RULES
from sorts.lab.contest import Contest
from sorts.lab.games import load_game
from sorts.lab.players import load_player
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.link import SchemaLink
from sorts.middleware.schema.commands import COMMANDS, REASONS
from sorts.model.view import OWN
from sorts.viewer.person import Mouse

NONSENSE = (
    -1,
    0,
    0.5,
    1e-300,
    2**31 - 1,
    2**62,
    1e308,
    math.nan,
    math.inf,
    "",
    "x",
    "é" * 5000,
    "nan,1",
    "1,1 1,1",
    "-5 tank",
    "9" * 5000 + " tank",
    "9999999 worker",
    "1e999,0",
)
RANDOM = str(RULES / "examples" / "random.soar")
GROUPS = ("group", "into", "target")


class Monkey(Mouse):
    def __init__(self, side, seed):
        super().__init__()
        self.side, self.random = side, Random(seed)

    def decide(self):
        command = self.random.choice(list(COMMANDS.values()))
        zeal, with_point = self.random.choice((0.1, 0.3, 0.6)), {}
        given = [
            (parameter.name, self.value(parameter))
            for parameter in command.parameters
            # The two halves of a point come together.
            if parameter.required
            or with_point.setdefault(parameter.name.rstrip("xy"), self.random.random() < zeal)
            for _ in range(1 + (parameter.many and self.random.random() < 0.3))
        ]
        return [Command(next(self._nodes), command.name, tuple(given))]

    def value(self, parameter):
        choose, setting, name = self.random.choice, self.side.setting, parameter.name
        groups, types = self.side.perception.attended, [kind.name for kind in setting.types]
        if self.random.random() < 0.03:
            return choose(NONSENSE)
        if name in GROUPS:
            return choose(groups["id"][(groups["side"] == OWN) == (name != "target")].tolist() or [0])
        if name.rpartition("-")[2] in ("x", "y"):
            return self.place(setting.width if name[-1] == "x" else setting.height)
        if name == "route":
            return " ".join(
                f"{self.place(setting.width):.0f},{self.place(setting.height):.0f}"
                for _ in range(choose((1, 3)))
            )
        if name.endswith("make-up"):
            return " ".join(f"{choose((0, 1, 7, 200))} {choose(types)}" for _ in range(choose((1, 2))))
        if parameter.type == "unit-type":
            return choose(types)
        if name == "strategy":
            return choose(("economy", "guard", "tank-push"))
        if parameter.type == "symbol":
            return choose(
                parameter.values or [*self.side.attached.of("base" if name == "template" else name), "none"]
            )
        least, most = parameter.least or 0, parameter.most or 2**31 - 1
        return min(choose((least, least + 1, least + 5, 40, 300, most)), most)

    def place(self, length):
        return (
            self.random.choice((0, length)) if self.random.random() < 0.1 else self.random.uniform(0, length)
        )


class MonkeyEntrant:
    """It has the random agent's formations and base plans, and the bundled full agent's strategies."""

    name = "monkey"

    def __init__(self, game):
        settings = {"commands-per-minute": 10_000, "decisions-per-tick": 2}
        self.model = load_player("full" if game == "full" else RANDOM, settings=settings)
        self.attached = load_player(RANDOM).attached

    def seat(self, setting, seed, listener, output):
        side = self.model.seat(setting, seed, None, None).side
        side.attached = self.attached
        monkey, dispatcher = Monkey(side, seed), Dispatcher(side, listener)
        return Agent(monkey, dispatcher, SchemaLink(monkey, dispatcher, {}))


def play(game, map, opponent, seed, ticks):
    """How often each command got each status."""
    answers = Counter()

    def hear(kind, event):
        if kind == "command":
            assert event["status"] not in ("refused", "failed") or event["reason"] in REASONS, event
            answers[event["name"], event["status"]] += 1

    scenario = load_game(game, map)
    if game == "full":
        scenario = scenario.model_copy(update={"stock": 5000})
    entrants = [MonkeyEntrant(game), *([load_player(opponent)] if opponent else [])]
    with Contest(game, scenario, entrants, seed, ticks, listener=hear) as contest:
        while not contest.world.over:
            contest.step()
    return answers


@pytest.mark.parametrize(
    ("game", "map", "opponent"),
    [
        ("full", None, "bot:rush"),
        ("full", "allied", "bot:rush"),
        ("tanks", None, "bot:charge"),
        ("mining", None, None),
        ("microrts", None, "bot:WorkerRush"),
    ],
)
def test_every_command_is_answered_and_the_game_goes_on(game, map, opponent):
    try:
        answers = play(game, map, opponent, seed=1, ticks=300)
    except MissingExtraError as error:
        pytest.skip(str(error))
    assert {name for name, _ in answers} == set(COMMANDS)
    assert len({name for name, status in answers if status != "refused"}) > len(COMMANDS) / 2


def test_the_random_agent_knows_every_command():
    assert set(COMMANDS) <= set((RULES / "examples" / "random.soar").read_text().replace(")", " ").split())
