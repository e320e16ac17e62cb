import sorts
from benchmarks.mining import PLAYERS, Coordinated, play
from sorts.files import MAPS
from sorts.games.orts import Simulator, bound, load_scenario

DEPOT = ("control-center", 100, 248, {})


def run(world, **options):
    player = Coordinated(world.setting(0), 0, **options)
    while not world.over:
        world.step([player.act(world.view(0))])
    return player


def test_the_ladder_stands_in_order_below_the_bound():
    scenario = load_scenario("mining").model_copy(update={"ticks": 1200})
    nearest, spread, ours = (
        play(scenario, 7, PLAYERS[n])[0] for n in ("bot:nearest", "bot:spread", "coordinator")
    )
    limit = bound(Simulator(scenario, 7))
    assert nearest < spread < ours <= limit
    assert ours > 0.85 * limit


def test_the_mining_agent_plays_as_the_coordinator_alone_does():
    world = Simulator(load_scenario("mining"), 7, 400)
    run(world)
    assert sorts.play("mining", seed=7, ticks=400).digest == world.digest


def test_workers_move_on_as_patches_run_out_and_bring_home_the_last_of_them(new_world):
    patches = [("mineral", 230 + 30 * n, 248, {"minerals": 43}) for n in range(3)]
    world = new_world([DEPOT, *patches, ("worker", 150, 248, {"count": 6})], ticks=900)
    assert not run(world).hands.behaviours
    assert world.scores == [3 * 43]


def test_a_patch_that_cannot_be_reached_is_passed_over(new_world):
    moat = {(x, y) for x in range(12, 17) for y in range(13, 18) if x in (12, 16) or y in (13, 17)}
    patches = [("mineral", 232, 248, {}), ("mineral", 100, 430, {})]
    world = new_world([DEPOT, *patches, ("worker", 150, 248, {"count": 3})], cliffs=moat)
    run(world)
    assert world.scores[0] >= 120


def test_a_worker_that_cannot_be_booked_walks_round_a_wall_of_parked_tanks(new_world):
    tanks = [("tank", 190, y, {}) for y in range(168, 330, 16)]
    world = new_world([DEPOT, ("mineral", 230, 248, {}), *tanks, ("worker", 145, 248, {})], ticks=900)
    run(world)
    assert world.scores[0] >= 20


def test_learning_moves_workers_off_a_route_that_proves_slow(new_world):
    def harvest(learning):
        patches = [("mineral", 235, 222, {}), ("mineral", 241, 274, {})]
        world = new_world([DEPOT, *patches, ("worker", 145, 248, {"count": 2})], ticks=4800)
        player = Coordinated(world.setting(0), 0, learning)
        while not world.over:
            view = world.view(0)
            actions, units = player.act(view), view.objects
            # Mud that no map shows: loaded workers in the north lose half their steps.
            actions[
                (units["minerals"] == 10) & (units["y"] < 248) & (units["x"] > 150) & (view.tick % 2 == 0)
            ] = 0
            world.step([actions])
        return world.scores[0]

    assert harvest(learning=True) > 1.05 * harvest(learning=False)


def test_spare_workers_stand_aside_and_do_not_jam_the_depot(tmp_path):
    def score(workers):
        text = (MAPS / "mining.toml").read_text().replace("worker = 20", f"worker = {workers}")
        (path := tmp_path / "crowd.toml").write_text(text)
        return sorts.play("mining", seed=2, map=path, ticks=500).players[0].score

    assert score(150) > score(20)
