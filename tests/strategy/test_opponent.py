"""The opponent model."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorts.files import RULES
from sorts.lab.players import load_player
from sorts.model.view import ENEMY, NOBODY
from sorts.perception.memory import TRACK
from sorts.strategy.opponent import HALF_LIFE, Look, OpponentModel, Sightings
from sorts.strategy.opponent_attacks import AttackWatch, Onset
from sorts.strategy.tree_file import read_tree
from tests.situations import Commander, thing, world

TYPES = world(thing("worker", 0, 50, 50)).types
FULL = read_tree(RULES / "full" / "strategies.toml").tuned(load_player("full").tunables)


def counts(**given):
    return np.array([given.get(kind.name.replace("-", "_"), 0) for kind in TYPES], float)


def model(tree=FULL, openings=()):
    return OpponentModel(tree, TYPES, counts(worker=6, control_center=1).astype(int).tolist(), 600, openings)


def test_a_unit_that_comes_and_goes_is_counted_once():
    commander = Commander(world(thing("worker", 0, 100, 100), thing("marine", 1, 400, 100), fog=True))
    side, seen = commander.side, []
    for x in (330, 100, 330, 100):
        commander.send("move", group=side.perception.group_of(0), x=x, y=100)
        commander.run(90)
        view = side.hands.view
        seen.append(bool((view.objects["side"] == ENEMY).any()))
    assert seen == [True, False, True, False]
    sightings = Sightings.of(side.perception.tracks, TYPES, view.tick)
    assert sightings.seen.tolist() == counts(marine=1).tolist()


def test_units_fade_and_buildings_do_not():
    tracks = np.zeros(3, TRACK)
    tracks["side"], tracks["alive"] = ENEMY, (True, True, False)
    tracks["type"] = [TYPES.numbers[name] for name in ("tank", "factory", "tank")]
    sightings = Sightings.of(tracks, TYPES, HALF_LIFE)
    assert sightings.alive.tolist() == counts(tank=0.5, factory=1).tolist()
    assert sightings.made.tolist() == counts(tank=1, factory=1).tolist()


@pytest.mark.parametrize(
    ("seen", "opening"),
    [
        ({"marine": 7, "barracks": 1}, "marines"),
        ({"factory": 1, "barracks": 1}, "tanks"),
        ({"worker": 15}, "greed"),
    ],
)
def test_it_names_the_opening_that_was_scouted(write_tree, seen, opening):
    reader = model(read_tree(write_tree()))
    reader.weigh(600, counts(**{"worker": 6, "control_center": 1} | seen), Look(1, 600), None)
    assert reader.likeliest(600)[0] == opening
    assert reader.likelihoods()[opening] > 0.7


def test_what_is_missing_counts_only_where_it_has_looked(write_tree):
    reader = model(read_tree(write_tree()))
    reader.weigh(800, counts(), Look(), None)
    assert reader.likelihoods()["greed"] == pytest.approx(1 / 3)
    reader.weigh(800, counts(worker=12, control_center=1), Look(1, 800), None)
    assert reader.likelihoods()["greed"] > 0.8


def test_the_telling_type_separates_the_lines_that_are_left(write_tree):
    reader = model(read_tree(write_tree()))
    reader.belief = np.array([line[0] != "greed" for line in reader.lines]) / 2
    assert TYPES[reader.telling(1100)[0]].name == "tank"
    reader.belief = np.array([line[0] == "greed" for line in reader.lines], float)
    assert reader.telling(1100)[1] == 0


def test_workers_at_the_gate_are_a_worker_rush():
    reader = model()
    reader.weigh(
        400, counts(worker=8), Look(), Onset(380, 0j, 400, dict.fromkeys(range(8), TYPES.numbers["worker"]))
    )
    assert reader.likeliest(400)[0] == "worker-rush"


def test_a_second_barracks_gives_an_all_in_away():
    reader = model()
    reader.weigh(400, counts(worker=8, marine=4, barracks=2, control_center=1), Look(0.85, 300), None)
    assert reader.likelihoods()["marine-all-in"] > 0.7


def test_openings_on_record_set_the_prior():
    assert model(openings=["tank-timing"] * 3).likelihoods()["tank-timing"] > 0.6


@given(
    st.integers(0, 10**6),
    st.lists(st.floats(0, 2000), min_size=len(TYPES), max_size=len(TYPES)),
    st.floats(0, 1),
    st.floats(0, 1),
)
def test_the_belief_is_always_a_distribution(tick, made, share, when):
    reader = model()
    reader.weigh(tick, np.array(made), Look(share, int(tick * when)), None)
    shares = reader.likelihoods()
    assert sum(shares[opening.name] for opening in FULL.following(None)) == pytest.approx(1)
    assert all(0 <= share <= 100 + 1e-6 for share in reader.advantages().values())


@pytest.mark.parametrize(
    ("visitors", "force"),
    [
        (thing("worker", 1, 200, 100), []),
        (thing("worker", 1, 200, 100, count=4), [{"worker": 4}]),
        (thing("tank", 1, 200, 100), [{"tank": 1}]),
        (thing("tank", 1, 300, 300), []),  # nearer its own base
    ],
)
def test_what_counts_as_an_attack(visitors, force):
    game = world(thing("control-center", 0, 100, 100), thing("control-center", 1, 400, 400), visitors)
    watch, view = AttackWatch(game.setting(0)), game.view(0)
    for _ in range(2):
        watch.see(view, view.objects)
    assert [{TYPES[kind].name: n for kind, n in onset.force.items()} for onset in watch.attacks] == force
    unseen = AttackWatch(game.setting(0))
    unseen.see(SimpleNamespace(tick=0, rows=np.full_like(view.rows, NOBODY)), view.objects)
    assert not unseen.attacks
