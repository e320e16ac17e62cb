import subprocess
import sys

import numpy as np
import pytest

import sorts
from sorts.bots import BOTS
from sorts.errors import UsageError
from sorts.files import RULES
from sorts.games.orts import Simulator, load_scenario
from sorts.model.view import ENEMY, OWN

gymnasium = pytest.importorskip("gymnasium")
pytest.importorskip("pettingzoo")

from gymnasium.utils.env_checker import check_env, data_equivalence  # noqa: E402
from pettingzoo.test import parallel_api_test, parallel_seed_test  # noqa: E402

from sorts.env import SingleGame, parallel_env  # noqa: E402
from sorts.env.grouped import ACTIONS, CELLS, PARTS  # noqa: E402

SIMPLE = RULES / "examples" / "simple-tanks.soar"
every_game = pytest.mark.parametrize("game", ["mining", "tanks", "full"])
both_levels = pytest.mark.parametrize("level", ["primitive", "grouped"])


def command(name, **parts):
    return [ACTIONS.index(name), *(parts.get(part, 0) for part in PARTS[1:])]


def table(env, observation, key):
    rows = [dict(zip(env.columns[key], row, strict=True)) for row in observation[key].tolist()]
    return [row for row in rows if row["present"]]


def first(rows, **wanted):
    return next(n for n, row in enumerate(rows) if wanted.items() <= row.items())


@every_game
@both_levels
def test_pettingzoo_accepts_it(game, level):
    parallel_api_test(parallel_env(game, level, ticks=24), num_cycles=30)
    parallel_seed_test(lambda: parallel_env(game, level, ticks=24), num_cycles=30)


@every_game
@both_levels
def test_gymnasium_accepts_it(game, level):
    opponent = None if game == "mining" else SIMPLE
    env = gymnasium.make(f"sorts/{game.capitalize()}-v0", level=level, opponent=opponent, ticks=24)
    check_env(env.unwrapped, skip_close_check=True)


@both_levels
def test_a_seed_fixes_whole_games_of_random_play(level):
    def episodes(seed):
        env = SingleGame("full", level, SIMPLE, ticks=120, ticks_per_step=1)
        env.action_space.seed(0)
        digests, seen = [], []
        for start in (seed, None):
            env.reset(seed=start)
            over = False
            while not over:
                observation, _, _, over, info = env.step(env.action_space.sample())
                assert observation in env.observation_space
                seen.append(info)
            digests.append(env.result().digest)
        return digests, seen, observation

    once = episodes(5)
    assert data_equivalence(once, episodes(5), exact=True)
    assert len({*once[0], *episodes(6)[0]}) == 4


def test_a_bot_plays_the_same_game_through_the_primitive_level():
    env = SingleGame("tanks", "primitive", "bot:idle", ticks=250)
    observation, _ = env.reset(seed=3)
    twin = Simulator(load_scenario("tanks", None), 3, 250)
    bot, idle, over = BOTS["charge"](twin.setting(0), 0), BOTS["idle"](twin.setting(1), 0), False
    while not over:
        view = twin.view(0)
        wanted = bot.act(view)
        ids = [int(row["id"]) for row in table(env, observation, "objects")]
        action = {key: np.resize(wanted[key][view.rows[ids]], 512) for key in wanted.dtype.names}
        action["target"] = [ids.index(target) if target in ids else 511 for target in action["target"]]
        twin.step([wanted, idle.act(twin.view(1))])
        observation, _, _, over, _ = env.step(action)
    assert env.result().digest == twin.digest
    assert twin.digest != sorts.play("tanks", "bot:idle", "bot:idle", 3, ticks=250).digest


def test_mining_is_rewarded_with_what_is_delivered():
    env = SingleGame("mining", ticks=300, settings={"grouping-radius": 500})
    observation, _ = env.reset(seed=1)
    workers = first(table(env, observation, "groups"), side=OWN, type=env.types.index("worker"))
    observation, total, _, cut, info = env.step(command("mine", group=workers))
    assert info["status"] == "running"
    assert ACTIONS.index("mine") in [row["order"] for row in table(env, observation, "groups")]
    while not cut:
        _, reward, ended, cut, info = env.step(command("wait"))
        total += reward
    assert not ended
    assert total == info["score"] == env.result().players[0].score > 0
    with pytest.raises(UsageError, match="reset"):
        env.step(command("wait"))


def test_building_finds_a_site_and_fog_hides_the_enemy():
    env = SingleGame("full", opponent="bot:idle", ticks_per_step=200)
    observation, _ = env.reset(seed=1)
    groups = table(env, observation, "groups")
    assert ENEMY not in [row["side"] for row in groups]
    workers, barracks = first(groups, side=OWN, type=env.types.index("worker")), env.types.index("barracks")
    x, y = (int(groups[workers][key] * CELLS / 1024) for key in "xy")
    observation, *_ = env.step(command("build", group=workers, type=barracks, x=x, y=y))
    assert observation["census"][OWN, barracks] == 1


def test_a_learner_that_waits_loses_to_a_rule_agent():
    env = parallel_env("tanks", "grouped", SIMPLE, seat=1, ticks=500, ticks_per_step=100)
    env.reset(seed=1)
    rewards = []
    while env.agents:
        rewards.append(env.step({"player_1": command("wait")})[1])
    assert rewards == [{"player_1": 0}] * 4 + [{"player_1": -1}]


def test_the_command_rate_holds_for_a_learner():
    env = SingleGame("mining", settings={"commands-per-minute": 0})
    env.reset(seed=1)
    assert env.step(command("move"))[4]["reason"] == "rate-limit"


@both_levels
@pytest.mark.parametrize("action", [None, [1], {"x": np.full(512, np.nan)}, [99] * 10])
def test_a_malformed_action_is_named(level, action):
    env = SingleGame("mining", level)
    env.reset(seed=1)
    with pytest.raises(UsageError, match="An action is"):
        env.step(action)


def test_the_missing_extra_is_named():
    code = "import sys; sys.modules['pettingzoo'] = None; import sorts.env"
    assert (
        'pip install ".[env]"'
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


def test_a_fraction_is_not_rounded_into_another_order():
    env = parallel_env("tanks", level="primitive", ticks=5, rows=4)
    env.reset(seed=1)
    with pytest.raises(UsageError, match="kind takes whole numbers"):
        env.step({"player_0": {"kind": [1.9] * 4}})
