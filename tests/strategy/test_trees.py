"""Reading strategy trees, and playing from them."""

import json
from collections import Counter
from contextlib import suppress
from functools import cache

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sorts.errors import UserError
from sorts.games.orts import Simulator
from sorts.lab.contest import Contest
from sorts.lab.players import load_player
from sorts.strategy.tree_file import read_tree
from tests.situations import scenario, thing

FAULTS = [
    ("{ barracks = 1 }, { marine", "{ marine", 4, "a marine takes a barracks"),
    ("{ barracks = 1 }, { factory", "{ factory", 16, "a factory takes a barracks"),
    ("greed = 80", "gred = 80", 6, "no strategy 'gred'. Did you mean greed?"),
    ('["marines",', '["Marines",', 20, "no strategy 'Marines'. Did you mean marines?"),
    ("worker = 20", "wroker = 20", 11, "Did you mean worker?"),
    ("worker = 20", "mineral = 20", 11, "nothing makes a mineral"),
    ("worker = 20", "worker = -1", 11, "must be a whole number"),
    ("worker = 20", 'worker = "many"', 11, "neither a number nor a numeric tunable"),
    ("{ worker = 20 }", '"worker"', 11, "give worker a count"),
    ("time = 2000", "time = 700", 21, "must be later than 1100"),
    ("time = 600", 'time = 600\nafter = "push"', None, "circle"),
    ("time = 900", "Time = 900", 10, "Did you mean time?"),
    ("weight = 3", "weight = nan", 2, "weight"),
    ("weight = 1", "weight = 1\nbeats = { marines = 70 }", 6, "cannot win 80% against greed"),
    ("force = 6", "name = 6", 24, "other than"),
    ("force = 6", "force = inf", 24, "must be a number"),
    ("force = 6 }", 'force = 6 }\nfallback = "push"', 25, "another strategy"),
    ("[strategies.marines]", "version = 2\n[strategies.marines]", 1, "version 1 only"),
    ("[strategies.marines]", 'ruleset = "no.toml"\n[strategies.marines]', 1, "there is no 'no.toml'"),
]


@pytest.mark.parametrize(("old", "new", "line", "message"), FAULTS)
def test_check_locates_each_fault(sorts, write_tree, old, new, line, message):
    write_tree(old, new)
    status, out, err = sorts("check agent.soar")
    assert status == 1
    assert message in out + err
    assert f"tree.toml:{line or ''}" in out + err


def test_some_opening_must_have_weight(write_tree):
    with pytest.raises(UserError, match="needs a weight"):
        read_tree(write_tree("weight = 3", "weight = 0", "weight = 1", "weight = 0"))


def test_a_tree_with_too_many_lines_is_refused(tmp_path):
    text = "".join(
        f"[strategies.s{n}]\ntime = {n + 1}\ngoals = []\nafter = {[f's{m}' for m in range(n)]}\n"
        for n in range(60)
    )
    (path := tmp_path / "tree.toml").write_text(text)
    with pytest.raises(UserError, match="over 256 ways"):
        read_tree(path)


def test_a_tree_saved_on_windows_reads_the_same(write_tree):
    clean = read_tree(path := write_tree())
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert read_tree(path) == clean


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    st.integers(0, 23),
    st.recursive(st.integers() | st.booleans() | st.sampled_from(["push", "tank", ""]), st.lists),
)
def test_any_value_gives_a_tree_or_a_message(write_tree, line, value):
    lines = (path := write_tree()).read_text().split("\n")
    lines[line] = f"{lines[line].partition(' = ')[0]} = {json.dumps(value)}"
    path.write_text("\n".join(lines))
    with suppress(UserError):
        tree = read_tree(path).tuned({})
        assert {name for way in tree.lines() for name in way} == tree.strategies.keys()


def test_counters_hold_both_ways_and_are_inherited(write_tree):
    tree = read_tree(write_tree())
    assert tree.chance("greed", ("marines",)) == 20
    assert tree.chance("tanks", ("marines", "push")) == 90
    assert tree.chance("push", ("greed",)) == 80
    assert tree.chance("tanks", ("greed",)) == 50


@cache
def agent(tree, engine, **settings):
    return load_player(str(tree.with_name("agent.soar")), engine, settings)


def played(tree, *objects, ticks=2, seed=0, engine="native", **settings):
    bases = thing("control-center", 0, 60, 60), thing("control-center", 1, 450, 450)
    entrants = agent(tree, engine, **settings), load_player("bot:idle")
    with Contest("test", scenario(*bases, *objects), entrants, seed, ticks) as contest:
        while not contest.world.over:
            contest.step()
        assert not contest.result().players[0].faults
        return contest.players[0].side.strategist.progress.played


def test_openings_are_drawn_by_weight(write_tree):
    tree = write_tree()
    drawn = Counter(played(tree, seed=seed)[0] for seed in range(80))
    assert drawn.keys() == {"marines", "greed"}
    assert 50 <= drawn["marines"] <= 70
    assert {played(tree, seed=seed, **{"choose-by": "weight"})[0] for seed in range(12)} == {"marines"}


@pytest.mark.parametrize("engine", ["native", "soar"])
def test_it_moves_on_once_the_goals_are_met(write_tree, engine):
    if engine == "soar":
        pytest.importorskip("soar_sml")
    tree, barracks = write_tree(), thing("barracks", 0, 160, 60)
    for marines, expected in ((7, ["marines"]), (8, ["marines", "push"])):
        army = thing("marine", 0, 100, 200, count=marines)
        assert played(tree, barracks, army, ticks=8, engine=engine, strategy="push") == expected


ENEMY_MARINES = thing("barracks", 1, 350, 450), thing("marine", 1, 440, 370, count=9)
GREED = "weight = 3", "weight = 0"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"switch-distance": 100}, ["greed", "tanks"]),
        ({"switch-distance": 100, "switch-after": 900}, ["greed"]),
        ({"switch-distance": 100, "switch-margin": 90}, ["greed"]),
        ({"switch-distance": 100, "strategy": "greed"}, ["greed"]),
        ({}, ["greed"]),
    ],
)
def test_it_switches_to_a_counter_with_inertia(write_tree, settings, expected):
    assert played(write_tree(*GREED), *ENEMY_MARINES, ticks=500, **settings) == expected


def test_a_strategy_that_is_not_in_the_tree_cannot_be_forced(sorts, write_tree):
    write_tree()
    status, _, err = sorts("play full --agent agent.soar --set strategy=tank")
    assert (status, "Did you mean tanks?" in err) == (2, True)
    status, _, err = sorts("play tanks --set strategy=tanks")
    assert (status, "no strategy tree" in err) == (2, True)


def test_an_agent_may_have_its_own_tunable_called_strategy(tmp_path):
    (path := tmp_path / "own.soar").write_text("#@tunable strategy rush rush|boom What to play\n")
    assert load_player(str(path), settings={"strategy": "boom"}).tunables == {"strategy": "boom"}


def test_adopting_nonsense_is_refused(write_tree):
    rule = "sp {bad (state <s> ^plan ^out <out>) --> (<out> ^adopt <c>) (<c> ^strategy 7)}"
    assert played(write_tree(*GREED, rules=rule), ticks=8) == ["greed"]


def test_a_tree_for_any_game_is_checked_against_the_game(write_tree):
    tree = read_tree(
        write_tree("[strategies.marines]", 'ruleset = "any"\n[strategies.marines]', "tank = 3", "Heavy = 3")
    )
    with pytest.raises(UserError, match="no type 'Heavy'"):
        tree.vet(Simulator(scenario(thing("worker", 0, 50, 50)), 0).types)


def test_counters_finds_a_false_claim(sorts, tmp_path):
    (tmp_path / "tree.toml").write_text(
        "[strategies.idle]\ntime = 9\ngoals = []\nbeats = { busy = 95 }\n"
        "[strategies.busy]\ntime = 400\ngoals = { worker = 9 }\n"
    )
    (tmp_path / "agent.soar").write_text(
        "#@strategies tree.toml\nsource lib/strategy.soar\nsource lib/production.soar\n"
        "source lib/gather-minerals.soar\n"
    )
    status, out, _ = sorts("counters agent.soar --seeds 1-3 --ticks 500")
    assert status == 1
    assert "idle won 0 of 3 against busy, but the file says 95%" in out
