"""The simulator beside JaxMARL's SMAX, on 27 marines against 30 and on one core.

python -m benchmarks.smax [SECONDS [BATCH ...]]     the time for each figure, and the peer's batches

Neither side is charged for choosing its actions. docs/speed.md says how the two worlds differ.
"""

import os
import sys
import tempfile
import time
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from sorts.bots import BOTS
from sorts.games.orts import Simulator
from sorts.lab.games import load_game

TARGET = 2
BATCHES = (1, 8, 64)
STEPS = 16  # in one compiled scan
BATTLE = """
ruleset = "orts.toml"
tiles = [24, 24]
ticks = 800
teams = [0, 1]
scoring = "units"
objects = [
    { type = "marine", owner = 0, at = [96, 192], count = 27 },
    { type = "marine", owner = 1, at = [288, 192], count = 30 },
]
"""


def record(scenario, seed):
    """Both sides' actions on every tick of a battle, and its digest."""
    world = Simulator(scenario, seed)
    players, orders = [BOTS["charge"](world.setting(n), seed) for n in (0, 1)], []
    while not world.over:
        orders.append([player.act(world.view(n)) for n, player in enumerate(players)])
        world.step(orders[-1])
    return orders, world.digest


def ours(seconds):
    """Ticks a second, with a view for each side on every tick."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "battle.toml").write_text(BATTLE)
        scenario = load_game("tanks", path)
    battles = [(seed, *record(scenario, seed)) for seed in range(8)]
    ticks, spent = 0, 0.0
    while spent < seconds:
        for seed, orders, digest in battles:
            world, start = Simulator(scenario, seed), time.process_time()
            for actions in orders:
                world.view(0), world.view(1)
                world.step(actions)
            ticks, spent = ticks + len(orders), spent + time.process_time() - start
            assert world.digest == digest
    return ticks / spent


def theirs(seconds, batch, observed):
    """World ticks a second, over a batch of battles that are never reset. SMAX's cost is the same for any action."""
    import jax
    from jaxmarl.environments.smax import SMAX, map_name_to_scenario

    env = SMAX(scenario=map_name_to_scenario("27m_vs_30m"))
    key = jax.random.key(0)

    def step(state, given):
        observations, state, rewards, _, _ = env.step_env(given[0], state, given[1])
        return state, (observations, rewards) if observed else None  # XLA drops what is not returned

    def start(key):
        keys = jax.random.split(key, STEPS)
        moves = jax.random.randint(key, (env.num_agents, STEPS), 0, env.num_enemy_actions)
        return env.reset(key)[1], (keys, dict(zip(env.agents, moves, strict=True)))

    run = partial(jax.lax.scan, step)
    if batch > 1:
        run, start, key = jax.vmap(run), jax.vmap(start), jax.random.split(key, batch)
    run, given = jax.jit(run), jax.jit(start)(key)
    jax.block_until_ready(run(*given))
    steps, began = 0, time.process_time()
    while (spent := time.process_time() - began) < seconds:
        jax.block_until_ready(run(*given))
        steps += STEPS * batch
    return steps * env.world_steps_per_env_step / spent


def main(seconds=2, *batches):
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ["JAX_PLATFORMS"] = "cpu"
    seconds, batches = float(seconds), [*map(int, batches)] or BATCHES
    rate = ours(seconds)
    print(f"SORTS, with both views on every tick: {rate:,.0f} world ticks a second", flush=True)
    if find_spec("jaxmarl") is None:
        sys.exit('For the peer, install the extra: pip install -e ".[smax]"')
    print(f"SMAX, from jaxmarl {version('jaxmarl')} on jax {version('jax')}, by the battles in a batch:")
    for observed, label in ((True, f"with observations (target {TARGET})"), (False, "with no observations")):
        rates = {batch: theirs(seconds, batch, observed) for batch in batches}
        each = ", ".join(f"{batch}: {peer:,.0f}" for batch, peer in rates.items())
        again = ours(seconds)  # close in time, as other work on the machine comes and goes
        print(
            f"  {label}: {each}. SORTS, at {again:,.0f}, is {again / max(rates.values()):.1f} times the best"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
