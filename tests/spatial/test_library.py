import math
import subprocess
import sys

import pytest

from sorts.files import RULES
from sorts.lab.contest import Contest
from sorts.lab.players import load_player
from tests.situations import scenario, thing
from tests.spatial.test_queries import WIDE, wall

AGENT = """
source lib/battle.soar
sp {{act (state <s> ^superstate nil ^in.group <g>) (<g> ^side own ^kind soldier ^id <id>)
    --> (<s> ^manoeuvre <m>) (<m> ^group <id> {manoeuvre})}}
"""


def tanks_after(tmp_path, manoeuvre, ticks, *things, engine="native", opponent="bot:idle", **keys):
    (tmp_path / "a.soar").write_text(AGENT.format(manoeuvre=manoeuvre))
    players = [load_player(str(tmp_path / "a.soar"), engine=engine), load_player(opponent)]
    with Contest("tanks", scenario(*things, **WIDE, **keys), players, 1) as contest:
        while contest.world.tick < ticks and not contest.world.over:
            contest.step()
        assert contest.result().players[0].refused == 0
        return contest.world.everything()


@pytest.mark.parametrize("engine", ["native", "soar"])
def test_travel_goes_round_a_guarded_gap(tmp_path, engine):
    if engine == "soar":
        pytest.importorskip("soar_sml")
    things = thing("tank", 0, 100, 100, count=3), thing("tank", 1, 580, 100, count=3)
    ground = wall(5, 6, 7, 40, 41, 42)
    after = tanks_after(tmp_path, "^name travel ^x 950 ^y 100", 700, *things, engine=engine, terrain=ground)
    # They would have fired on anything that they passed.
    assert after["hp"].tolist() == [150] * 6
    assert all(math.dist(at, (950, 100)) < 50 for at in after[after["owner"] == 0][["x", "y"]].tolist())


def test_a_held_choke_stops_a_larger_force(tmp_path):
    things = thing("tank", 0, 300, 200, count=6), thing("tank", 1, 980, 60, count=7)
    manoeuvre = "^name hold-choke ^x 950 ^y 100"
    after = tanks_after(tmp_path, manoeuvre, 600, *things, opponent="bot:charge", terrain=wall(23))
    assert set(after["owner"]) == {0}
    assert after["x"].max() < 496  # none was drawn into the gap
    assert math.dist((after["x"].mean(), after["y"].mean()), (420, 376)) < 64


def test_approach_razes_what_stands_at_a_point(tmp_path):
    things = thing("tank", 0, 100, 100, count=4), thing("barracks", 1, 800, 400)
    assert set(tanks_after(tmp_path, "^name approach ^x 800 ^y 400", 700, *things)["owner"]) == {0}


def test_the_example_agent_passes_its_scenarios():
    command = [sys.executable, "-m", "sorts", "test", RULES / "examples" / "tactician", "--seeds", "1"]
    assert "4 passed, 0 failed." in subprocess.run(command, capture_output=True, text=True, check=True).stdout
