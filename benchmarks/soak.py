"""Many seeded games over all games and opponents: none may crash, stall, break an invariant or leak.

A game's number fixes its players, map, settings and seed, so `--first N --games 1` plays it again, and a long run
can be split into parts. Most games are brisk: a small, rich map, on which the fighting starts at once.
"""

import argparse
import gc
import signal
import sys
import time
import traceback
import weakref
from collections import Counter
from random import Random

import psutil

from benchmarks.agents import ORIGINAL, RULE_AGENTS, RUNGS
from benchmarks.invariants import check_agent, check_world, minerals
from sorts.agent import Agent
from sorts.errors import MissingExtraError
from sorts.files import RULES
from sorts.games.microrts.names import BOTS as RESIDENTS
from sorts.games.microrts.process import EngineError
from sorts.lab.contest import Contest
from sorts.lab.games import load_game
from sorts.lab.players import load_player
from sorts.model.view import OWN

RANDOM = str(RULES / "examples" / "random.soar")
PYTHON = str(RULES / "examples" / "bot.py")
CARD = [
    *(
        ("mining", agent, None)
        for agent in ("mining", RANDOM, "bot:nearest", "bot:spread", f"sorts2006:{ORIGINAL / 'game1.soar'}")
    ),
    *(
        (game, game, other)
        for game in RUNGS
        for other in (*RUNGS[game], *RULE_AGENTS[game].values(), game, RANDOM, "bot:idle")
    ),
    *((game, RANDOM, other) for game in RUNGS for other in (RUNGS[game][0], RANDOM)),
    ("tanks", "tanks", PYTHON),
    ("full", "full", "bot:rush", "allied"),
    ("full", RANDOM, RANDOM, "allied"),
    ("microrts", "microrts", "resident"),
    ("microrts", RANDOM, "resident"),
]
BRISK = {
    "mining": {"ticks": 800},
    "tanks": {"ticks": 500},
    "full": {"ticks": 1600, "tiles": (44, 44), "stock": 3000},
}
BRISK_GRID_TICKS = 300
# These search for a tenth of a second on every tick, so their games are cut shorter.
SEARCHERS, SEARCHER_TICKS = ("NaiveMCTS", "Tiamat", "MixedBot", "Izanagi", "Droplet", "GuidedRojoA3N"), 60
ODD_SETTINGS = {
    "grouping-radius": (0, 16, 300),
    "attended-groups": (1, 5, "all"),
    "view-width": (100, 500),
    "owner-grouping": (True,),
    "memory-ticks": (0, 40),
    "decisions-per-tick": (1, 12),
    "neutrals": ("all", "none"),
    "ordered-stay-attended": (True,),
}
CHECK_TICKS = 97  # prime, so that it falls in step with nothing in an agent
STALL_TICKS = 1000  # a bundled agent that has an army moves something in this time
HUNG_SECONDS = 120  # of CPU, on one tick: enough to compile the kernels
MOST_BLOCKS, MOST_MEGABYTES = (
    200,
    100,
)  # of growth in the later half: Python's blocks a game, and the process


def seat(number, whole_every):
    """Game `number`, with a description of it, and whether its first player is a bundled agent on its own terms."""
    (lap, place), random = divmod(number, len(CARD)), Random(number)
    game, agent, opponent, *map = CARD[place]
    whole = (lap + place) % whole_every == 0
    scenario, ticks = load_game(game, *map, fog=game != "microrts" and random.random() < 0.2), None
    if game == "microrts":
        bot = list(RESIDENTS)[(lap + place) % len(RESIDENTS)]
        opponent = f"bot:{bot}"
        ticks = SEARCHER_TICKS if bot in SEARCHERS else None if whole else BRISK_GRID_TICKS
    elif not whole:
        scenario = scenario.model_copy(update=BRISK[game])
        if map:
            scenario = scenario.model_copy(update={"tiles": (80, 80), "ticks": 1000})
        elif game == "full":
            scenario = scenario.model_copy(
                update={
                    "bases": scenario.bases.model_copy(update={"enemy_apart": 350}),
                    "clusters": scenario.clusters.model_copy(update={"extra": 1}),
                }
            )
    odd = random.sample(sorted(ODD_SETTINGS), 2) if agent in (game, RANDOM) and random.random() < 0.3 else ()
    settings = {key: random.choice(ODD_SETTINGS[key]) for key in odd}
    entrants = [load_player(agent, settings=settings), *([load_player(opponent)] if opponent else [])]
    contest = Contest(game, scenario, entrants, 20_000 + number, ticks, random.randrange(len(entrants)))
    words = (
        f"{'whole' if whole else 'brisk'} {' '.join([game, *map])}, {agent} against {opponent}, {settings}"
    )
    return contest, words, agent == game and not settings


def step_checked(contest, first_minerals):
    """One tick, with each agent examined just after it has first written its input link."""

    def examined(agent):
        def write():
            del agent.link.write
            agent.link.write()
            check_agent(agent, contest.world)

        return write

    check_world(contest.world, first_minerals)
    for player in contest.players:
        if isinstance(player, Agent):
            player.link.write = examined(player)
    contest.step()


def play(contest, must_act):
    world, player = contest.world, contest.seats[0]
    first_minerals, army, moved = minerals(world), b"", 0
    while not world.over:
        signal.setitimer(signal.ITIMER_PROF, HUNG_SECONDS)
        if world.tick % CHECK_TICKS:
            contest.step()
            continue
        step_checked(contest, first_minerals)
        objects, types = world.view(player).objects, world.setting(player).types.table
        own = objects[objects["side"] == OWN]
        now = b"".join(own[column].tobytes() for column in ("x", "y", "reload"))
        if now != army or not types["speed"][own["type"]].any():
            army, moved = now, world.tick
        assert not must_act or world.tick - moved < STALL_TICKS, f"nothing has moved since tick {moved}"
    result = contest.result()
    assert not any(one.faults for one in result.players), [one.faults for one in result.players]
    assert result.bound is None or result.players[0].score <= result.bound, "the bound was passed"
    assert not must_act or result.players[0].stuck < 0.25, (
        f"stuck for {result.players[0].stuck:.0%} of the time"
    )


def try_game(number, whole_every, tally):
    """Play it, count how it went, and return weak references to what it should leave behind."""
    words, world = "", None
    try:
        contest, words, must_act = seat(number, whole_every)
        with contest:
            world = contest.world
            play(contest, must_act)
    except Exception as error:
        if isinstance(error, MissingExtraError) or (
            isinstance(error, EngineError) and error.player is not None
        ):
            tally["skipped"] += 1  # microRTS is not installed, or one of its own bots crashed
            print(f"Game {number} was skipped: {str(error).splitlines()[0]}")
        else:
            tally["failed"] += 1
            print(f"Game {number} failed on tick {world and world.tick}: {words}\n{traceback.format_exc()}")
        return []
    tally["whole" if words.startswith("whole") else "brisk"] += 1
    tally["ticks"] += world.tick
    return [
        weakref.ref(part) for part in (world, *contest.players) if part is world or isinstance(part, Agent)
    ]


def hung(*_):
    raise TimeoutError(f"a tick took over {HUNG_SECONDS} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0, help="the first game's number")
    parser.add_argument(
        "--whole-every", type=int, default=10, help="one game in so many is on the official map"
    )
    options = parser.parse_args()
    gc.set_threshold(100_000)  # as the command does
    signal.signal(signal.SIGPROF, hung)
    tally, left, sizes = Counter(failed=0), [], []
    for played in range(1, options.games + 1):
        left += try_game(options.first + played - 1, options.whole_every, tally)
        gc.collect()  # as a match does
        if played % len(CARD) == 0 or played == options.games:
            tally["never freed"] += sum(part() is not None for part in left)
            left.clear()
            sizes.append((played, sys.getallocatedblocks(), psutil.Process().memory_info().rss / 2**20))
            counts = ", ".join(f"{count:,} {what}" for what, count in sorted(tally.items()))
            size = f"{sizes[-1][1]:,} blocks, {sizes[-1][2]:.0f} MB"
            print(f"{played} games: {counts}; {size}, {time.process_time():.0f} s", flush=True)
    # The earlier games load modules and kernels as they first need them.
    games, blocks, megabytes = (
        last - middle for middle, last in zip(sizes[(len(sizes) - 1) // 2], sizes[-1], strict=True)
    )
    print(
        f"Over the last {games} games, memory grew by {blocks / max(games, 1):.0f} blocks a game "
        f"(at most {MOST_BLOCKS}) and {megabytes:.0f} MB (at most {MOST_MEGABYTES})."
    )
    grew = blocks > MOST_BLOCKS * games or megabytes > MOST_MEGABYTES
    sys.exit(bool(tally["failed"] or tally["never freed"] or grew))


if __name__ == "__main__":
    main()
