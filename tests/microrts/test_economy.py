"""Forecasts and new bases on a grid, where templates have to give way to the nearest free tile."""

from sorts.lab.contest import Contest
from sorts.lab.players import load_player
from sorts.model.view import OWN

RULES = """
source lib/gather-minerals.soar
source lib/bases.soar

sp {template (state <s> ^superstate nil) --> (<s> ^template sheltered)}
sp {barracks (state <s> ^superstate nil ^in.census <c> ^in.base.patches 1) (<c> ^type barracks ^total 0)
--> (<s> ^want <w>) (<w> ^type barracks ^rank 1)}
sp {base (state <s> ^superstate nil ^in.census <c> ^in.economy.income > 0) (<c> ^type base ^total 1)
--> (<s> ^want <w>) (<w> ^type base ^rank 2 ^at field)}
"""
PICTURE = """
*.W.....................
..B..................*..
.WW.....................
........................
........................
........................
b.......................
"""


def test_it_builds_at_home_and_founds_a_base_at_the_far_patch(engine, drawn, tmp_path):
    (tmp_path / "agent.soar").write_text(RULES)
    agent = load_player(str(tmp_path / "agent.soar"), "native", {"field-least": 1, "field-keep-away": 0})
    with Contest("microrts", drawn(PICTURE, stocks=(15, 0)), [agent, load_player("bot:idle")], 0) as game:
        for _ in range(800):
            game.step()
        view, types = game.world.view(0), game.world.setting(0).types
    own = view.objects[view.objects["side"] == OWN]
    assert (own["type"] == types.numbers["barracks"]).sum() == 1
    assert own[own["type"] == types.numbers["base"]]["x"].max() > 17 * game.world.setting(0).tile
