import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import sorts
from sorts.files import RULES
from sorts.lab.single import prepare
from sorts.middleware.schema import reference

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("game", ["mining", "tanks", "full"])
def test_an_agent_that_only_waits_gives_no_orders(game):
    result = sorts.play(game, RULES / "examples" / "wait.soar", ticks=200)
    agent = result.players[0]
    assert (agent.decisions, agent.commands, agent.score) == (1000, 0, 0)


@pytest.mark.parametrize(("game", "opponent"), [("tanks", "bot:charge"), ("full", "bot:turtle")])
def test_the_bundled_agent_razes_every_building(game, opponent):
    with prepare(game, opponent=opponent, seed=3) as contest:
        while not contest.world.over:
            contest.step()
        result = contest.result()
    assert contest.world.accounts["buildings"][1] == 0
    assert result.winner == 0
    assert not result.players[0].faults


@pytest.mark.parametrize("game", ["mining", "tanks", "full"])
def test_one_seed_gives_one_digest_in_any_process(game):
    here = sorts.play(game, seed=5, ticks=500).digest
    command = [sys.executable, "-m", "sorts", "play", game, "--seed", "5", "--ticks", "500", "--json"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "77"})
    assert json.loads(printed)["digest"] == here
    assert sorts.play(game, seed=6, ticks=500).digest != here


@pytest.mark.parametrize(("game", "ticks"), [("mining", 200), ("tanks", 600), ("full", 1200)])
def test_the_bundled_agents_play_alike_on_the_real_kernel(game, ticks):
    pytest.importorskip("soar_sml")
    # The two engines draw different lots.
    settings = {"strategy": "economy"} if game == "full" else {}
    native, soar = (
        sorts.play(game, seed=2, ticks=ticks, settings=settings, engine=engine)
        for engine in ("native", "soar")
    )
    assert native.digest == soar.digest


def test_the_input_link_does_not_grow_with_the_number_of_units(tmp_path):
    def facts(tanks):
        text = (RULES.parent / "maps" / "tanks.toml").read_text().replace("tank = 10", f"tank = {tanks}")
        (tmp_path / "map.toml").write_text(text)
        wait = RULES / "examples" / "wait.soar"
        with prepare("tanks", wait, map=tmp_path / "map.toml", settings={"grouping-radius": 0}) as contest:
            contest.step()
            return len(contest.players[0].engine.facts())

    # Each of the 16 groups has two attributes that may be absent.
    assert abs(facts(60) - facts(6)) <= 32


def test_the_reference_page_is_current():
    assert (DOCS / "reference.md").read_text().strip() == reference.reference().strip()


def test_the_agents_in_the_manual_play(tmp_path):
    attacker, watcher, _ = re.findall(r"```soar\n(.*?)```", (DOCS / "agents.md").read_text(), re.DOTALL)
    for rules, orders in ((attacker, True), (watcher, False)):
        (tmp_path / "agent.soar").write_text(rules)
        agent = sorts.play("tanks", tmp_path / "agent.soar", ticks=300).players[0]
        assert bool(agent.commands) == orders
        assert not agent.refused


def test_the_map_in_the_manual_plays(tmp_path):
    (tmp_path / "map.toml").write_text(
        re.findall(r"```toml\n(.*?)```", (DOCS / "maps.md").read_text(), re.S)[0]
    )
    assert sorts.play("tanks", map=tmp_path / "map.toml").winner == 0
