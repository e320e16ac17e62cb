"""The full game's opponents, judged by what happens in their games."""

from ast import literal_eval
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pytest

import sorts
from sorts.bots import BOTS
from sorts.bots.army import distances, places
from sorts.bots.census import Role, cast_roles
from sorts.games.orts import Simulator, load_scenario
from sorts.games.orts.scenario import Scenario, read_scenario
from sorts.model.view import OWN

LADDER = ["turtle", "rush", "boom"]
FULL = load_scenario("full")
TYPES = FULL.unit_types


def play(scenario, names, ticks, seed=1, watch=lambda view: None):
    game = Simulator(scenario, seed, ticks)
    bots = [BOTS[name](game.setting(n), n) for n, name in enumerate(names)]
    while not game.over:
        watch(game.view(0))
        game.step([bot.act(game.view(n)) for n, bot in enumerate(bots)])
    return game


def arena(*objects, stock=0):
    listed = [dict(zip(("type", "owner", "at", "count"), thing, strict=False)) for thing in objects]
    listed = [{key: value for key, value in thing.items() if value is not None} for thing in listed]
    data = {"tiles": [64, 64], "ticks": 9600, "fog": True, "stock": stock, "objects": listed}
    return read_scenario(data, Path("arena.toml"))


def own(game, name, player=0):
    objects = game.view(player).objects
    return objects[(objects["side"] == OWN) & (objects["type"] == TYPES.numbers[name])]


@cache
def opening(name):
    """The game after 1,500 ticks against a player who does nothing, and when its soldiers first fired."""
    shots = []

    def watch(view):
        if (view.objects["shooting"] & (view.objects["side"] == OWN)).any():
            shots.append(view.tick)

    return play(FULL, [name, "idle"], 1500, watch=watch), min(shots, default=None)


def test_roles_are_cast_by_ability():
    cast = {role: TYPES[number].name for role, number in cast_roles(TYPES).items()}
    assert cast == {
        Role.WORKER: "worker",
        Role.LIGHT: "marine",
        Role.HEAVY: "tank",
        Role.DEPOT: "control-center",
        Role.LIGHT_WORKS: "barracks",
        Role.HEAVY_WORKS: "factory",
    }


@pytest.mark.parametrize("name", LADDER)
def test_the_economy_grows_and_its_minerals_are_spent(name):
    game, _ = opening(name)
    assert len(own(game, "worker")) >= 19
    assert game.scores[0] > 3500
    assert game.view(0).minerals < 700


def test_turtle_stays_at_home():
    game, first_shot = opening("turtle")
    marines = own(game, "marine")
    assert first_shot is None and len(marines) >= 15
    assert distances(places(marines), places(own(game, "control-center"))).max() < 250


def test_rush_strikes_early_and_boom_has_tanks():
    assert opening("rush")[1] < 1300
    assert len(own(opening("boom")[0], "tank")) >= 3


@pytest.mark.parametrize("name", LADDER)
def test_buildings_leave_a_lane_for_the_widest_unit(name):
    objects = opening(name)[0].view(0).objects
    buildings = objects[TYPES.table["building"][objects["type"]] & (objects["side"] == OWN)]
    assert len(buildings) >= 3
    for n, one in enumerate(buildings):
        for other in buildings[:n]:
            across = abs(one["x"] - other["x"]) - one["half_width"] - other["half_width"]
            down = abs(one["y"] - other["y"]) - one["half_height"] - other["half_height"]
            assert max(across, down) > 2 * TYPES.named("tank").radius


@pytest.mark.parametrize(("name", "seat"), [("rush", 0), ("boom", 1)])
def test_a_rung_razes_turtle(name, seat):
    result = sorts.play("full", f"bot:{name}", "bot:turtle", seed=2, seat=seat)
    assert result.winner == 0 and result.ticks < FULL.ticks


def test_the_last_buildings_are_hunted_down():
    hidden = [("barracks", 1, (x, y)) for x, y in [(990, 30), (40, 995), (990, 995)]]
    scenario = arena(("control-center", 0, (200, 200)), ("tank", 0, (300, 300), 12), *hidden)
    game = play(scenario, ["boom", "idle"], 4000)
    assert game.tick < 4000 and game.winner == 0


def test_workers_beat_off_a_small_raid():
    scenario = arena(
        ("control-center", 0, (200, 200)),
        ("mineral", None, (300, 200), 6),
        ("worker", 0, (260, 200), 10),
        ("control-center", 1, (900, 900)),
        ("marine", 1, (330, 260), 2),
    )
    game = play(scenario, ["turtle", "charge"], 300)
    assert not len(own(game, "marine", 1)) and len(own(game, "worker")) >= 8


def test_turtle_answers_fire_from_the_fog():
    scenario = arena(
        ("control-center", 0, (200, 200)),
        ("marine", 0, (280, 280), 12),
        ("control-center", 1, (900, 900)),
        ("tank", 1, (200, 60), 1),
    )
    game = play(scenario, ["turtle", "charge"], 400)
    assert not len(own(game, "tank", 1))


def test_a_base_is_founded_when_the_minerals_are_far_off():
    scenario = arena(
        ("control-center", 0, (150, 150)),
        ("worker", 0, (220, 150), 6),
        ("mineral", None, (480, 200), 8),
        ("control-center", 1, (950, 950)),
        stock=600,
    )
    game = play(scenario, ["boom", "idle"], 2000)
    assert distances(places(own(game, "control-center")), np.array([[480, 200]])).min() < 130


@pytest.mark.parametrize("seed", range(3))
def test_any_names_and_figures_will_do(seed):
    random, data = Random(seed), FULL.model_dump(mode="json", by_alias=True)
    for figures in data["types"].values():
        for key in ("speed", "sight", "radius", "hp", "cooldown", "build-time", "cost", "range"):
            figures[key] = round(figures[key] * random.choice((0.75, 1.25)))
    text = repr(data)
    for n, kind in enumerate(TYPES):
        text = text.replace(f"'{kind.name}'", f"'kind-{n}'")
    game = play(Scenario.model_validate(literal_eval(text)), [LADDER[seed], "idle"], 1500)
    objects = game.view(0).objects
    kinds = Counter(objects["type"][objects["side"] == OWN].tolist())
    assert kinds[TYPES.numbers["worker"]] >= 12 and kinds[TYPES.numbers["marine"]] >= 4


@pytest.mark.parametrize("name", LADDER)
def test_a_game_without_an_economy_or_an_enemy_is_played_too(name):
    assert sorts.play("mining", f"bot:{name}", ticks=300).players[0].score > 200
    assert sorts.play("tanks", f"bot:{name}", "bot:charge", ticks=300).ticks == 300


def test_a_seed_fixes_the_game():
    assert play(FULL, ["rush", "idle"], 1500).digest == opening("rush")[0].digest
