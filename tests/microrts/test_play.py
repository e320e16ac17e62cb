"""Agents and tools on the real engine."""

import re

import pytest

import sorts
from sorts.errors import UsageError
from sorts.files import RULES
from sorts.games.microrts import process
from sorts.games.microrts.names import TYPES
from sorts.lab.contest import Contest
from sorts.lab.players import load_player
from sorts.lab.single import prepare

SMALL = "8x8/basesWorkers8x8A.xml"
EXAMPLES = RULES / "examples"


def fight(scenario, agent, opponent):
    with Contest("microrts", scenario, [load_player(str(agent)), load_player(opponent)], 0) as contest:
        while not contest.world.over:
            contest.step()
        return contest


@pytest.mark.parametrize("seat", [0, 1])
def test_the_agent_beats_the_worker_rush(engine, seat):
    result = sorts.play("microrts", map=SMALL, seat=seat)
    assert (result.winner, result.players[0].faults) == (0, [])


def test_the_agent_finds_its_enemy_under_fog(engine):
    assert sorts.play("microrts", opponent="bot:PassiveAI", fog=True).winner == 0


def test_one_example_plays_both_games(engine):
    agent = EXAMPLES / "any-game.soar"
    assert sorts.play("microrts", agent, "bot:PassiveAI", map=SMALL).winner == 0
    with prepare("full", agent, "bot:idle", ticks=1200) as contest:
        while not contest.world.over:
            contest.step()
        objects, types = contest.world.everything(), contest.world.types.table
        assert types["soldier"][objects["type"][objects["owner"] == 0]].any()


def test_an_agent_with_no_rules_gives_no_orders(engine, drawn):
    world = fight(drawn("*W.B.....b", ticks=60), EXAMPLES / "wait.soar", "bot:PassiveAI").world
    assert (world.everything()["x"].tolist(), world.view(0).minerals) == ([8, 24, 56, 152], 5)


def test_miners_go_round_a_wall_and_empty_a_patch(engine, drawn):
    scenario = drawn("*.#.B.#b ..#.W.#. ....W.#.", ticks=2000, stocks=(0, 0))
    assert fight(scenario, "mining", "bot:PassiveAI").world.view(0).minerals == 20


def test_a_long_reach_is_used_on_those_who_come(engine, drawn):
    scenario = drawn("............ .R.........w ............", ticks=600)
    assert fight(scenario, EXAMPLES / "simple-tanks.soar", "bot:WorkerRush").world.winner == 0


def test_bots_keep_to_their_own_game(engine):
    with pytest.raises(UsageError, match="does not play microrts"):
        sorts.play("microrts", opponent="bot:turtle")
    with pytest.raises(UsageError, match="plays only microrts"):
        sorts.play("tanks", opponent="bot:mayari")


def test_a_match_plays_both_seats(engine):
    process.end_spare()
    match = sorts.match("microrts", ["microrts", "bot:LightRush"], "1", map=SMALL, fog=True, ticks=60)
    assert [(game.seat, game.ticks) for game in match.games] == [(0, 60), (1, 60)]
    assert "--fog" in match.worst


def test_no_unit_type_is_named_outside_the_adapter():
    package, named = (
        RULES.parent / "sorts",
        re.compile(f"[\"']({'|'.join(TYPES[1:3] + TYPES[4:])})[\"']", re.I),
    )
    for folder in ("perception", "fsm", "middleware/tiles", "navigation"):
        assert not [path for path in (package / folder).rglob("*.py") if named.search(path.read_text())]
