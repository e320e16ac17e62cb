"""Conditions on the world, scripts and ablation in scenario tests."""

import json
from pathlib import Path

import pytest

from sorts.files import RULES
from sorts.workbench.scenarios.runner import run_test

STARTER = RULES / "starter" / "agent.soar"
FIELD = """
[situation]
fog = true
stock = 70
objects = [
    { type = "control-center", owner = 0, at = [60, 60] },
    { type = "control-center", owner = 1, at = [450, 450] },
    { type = "marine", owner = 0, at = [200, 60], hp = 20, tag = "hurt" },
    { type = "marine", owner = 0, at = [260, 60] },
    { type = "tank", owner = 1, at = [230, 440], tag = "raid" },
    { type = "worker", owner = 1, at = [60, 450], count = 3, tick = 30, tag = "late" },
]

[[script]]
with.tag = "raid"
do = "attack"
to = [200, 60]
targets = "marine"
tick = 10
"""


@pytest.fixture
def verdict(tmp_path):
    def run(text, head="seeds = 1", agent="bot:idle", situation=FIELD, **options):
        path = tmp_path / "a.test.toml"
        path.write_text(f"agent = '{agent}'\nticks = 220\n{head}\n{situation}\n{text}")
        return run_test(path, **options)

    return run


# What is so on this field, and something like it that is not.
PAIRS = [
    ('objects = 1\nwith = { kind = "soldier", health = 25 }', "objects = 1\nwith.health = 30"),
    ('objects = 100\nsum = "hp"\nwith.type = "marine"', 'objects = 2\nsum = "hp"\nwith.type = "marine"'),
    (
        'objects = 50\nwith.tag = "hurt"\npercent-of.type = "marine"',
        'objects = ">= 0"\npercent-of.type = "sheep"',
    ),
    (
        "objects = 2\nwith.near = { at = [230, 60], within = 30 }",
        "objects = 2\nwith.near = { at = [230, 60], within = 29 }",
    ),
    (
        'objects = 2\nwith = { type = "marine", near = { type = "marine", within = 60, count = 1 } }',
        'objects = "> 0"\nwith = { type = "marine", near = { type = "marine", within = 59 } }',
    ),
    ('spread = 30\nwith.type = "marine"', 'spread = ">= 0"\nwith.type = "sheep"'),
    (
        'distance = 380\nwith.type = "marine"\nto.tag = "raid"',
        'distance = "< 9"\nwith.tag = "hurt"\nto = [200, 70]',
    ),
    ("stock = 70\nplayer = 1\nand = [{ gathered = 0 }]", "stock = 70\nand = [{ gathered = 1 }]"),
    ('lost = 100\nsum = "cost"\nwith.side = "own"', 'lost = "> 0"\nwith.side = "enemy"'),
    ('shots = 1\nwith.target.tag = "hurt"', 'shots = "> 0"\nwith.target.kind = "building"'),
    (
        'objects = 1\nwith = { side = "enemy", in-sight = true }',
        'objects = "> 0"\nwith = { tag = "late", seen = true }',
    ),
    ("explored = 100\nwith.near = { at = [60, 60], within = 60 }", 'explored = "> 0"\nwith.y = "> 300"'),
    (
        'objects = 3\nwith = { tag = "late", born = 30 }\nby = 30',
        'objects = "> 0"\nwith.tag = "late"\nby = 29',
    ),
    ("objects = 1\nwith.moving = true\nfor = 50", "objects = 1\nwith.moving = true\nfor = 150"),
]


@pytest.mark.parametrize(("holds", "does_not"), PAIRS)
def test_each_figure_can_pass_and_fail(verdict, holds, does_not):
    found = verdict(f"[[must]]\n{holds}\n[[must-not]]\n{does_not}")
    assert found.passed, found.error or found.failures


def test_a_script_waits_for_its_condition_and_loops(verdict):
    found = verdict("""
        [[script]]
        with.tag = "raid"
        do = "move"
        to = [[330, 330], [380, 330]]
        loop = true
        when = { objects = 1, with = { tag = "raid", y = "< 350" } }
        [[must]]
        objects = 1
        with = { tag = "raid", x = "> 370" }
        [[must]]
        then = true
        objects = 1
        with = { tag = "raid", x = "< 340" }
        [[must-not]]
        shots = "> 0"
    """)
    assert found.passed, found.error or found.failures


def test_jitter_makes_seeds_differ_within_its_reach(verdict):
    text = '[[sometimes]]\nobjects = 1\nwith = { tag = "hurt", x = "< 200" }\nby = 0\n'
    text += '[[must]]\ndistance = "<= 21"\nwith.tag = "hurt"\nto = [200, 60]\nby = 0'
    assert verdict(text, 'seeds = "1-8"\njitter = 20').passed
    assert "on no seed" in verdict(text, 'seeds = "1-8"').overall[0]


def test_earlier_games_are_recalled(verdict, tmp_path):
    (tmp_path / "a.soar").write_text("sp {idle (state <s> ^superstate nil) --> (<s> ^idle yes)}")
    recalls = '[[must]]\npercept = "record"\nwith.games = 2\nby = 5'
    assert verdict(
        recalls, "seeds = 1\nearlier-games = 2", "a.soar", FIELD.replace("fog = true", "ticks = 220")
    ).passed
    assert verdict(recalls, "seeds = 1", "a.soar").failures


SKIRMISH = """situation.objects = [
    { type = "tank", owner = 0, at = [100, 256] }, { type = "marine", owner = 1, at = [300, 256] }]"""
KILL = '[[must]]\nlost = 1\nwith.side = "enemy"'


def test_ablation_tells_the_rules_that_matter_from_those_that_do_not(verdict):
    def ablated(glob):
        return verdict(KILL, f'rests-on = ["{glob}"]', STARTER, SKIRMISH, ablate=True)

    assert ablated("att*").passed
    assert "It did not happen" in ablated("att*").ablated
    assert ablated("mine").overall == ["It also passes without mine."]
    assert not ablated("mine").passed
    assert "no rule" in ablated("atack*").error


def test_jobs_and_without_on_the_command_line(sorts):
    for name in "ab":
        Path(f"{name}.test.toml").write_text(f"agent = '{STARTER}'\nticks = 200\n{SKIRMISH}\n{KILL}")
    assert "must.1 at tick" in sorts("test", "--figures").out
    assert json.loads(sorts("test", "--jobs", 2, "--without", "attack", "--json").out)["failed"] == 2


MISTAKES = [
    ('[[must-not]]\nlost = 1\nwith.tag = "rade"', "Did you mean raid?"),
    ('[[must-not]]\nobjects = 1\nwith.near = { within = 5, tpye = "tank" }', "with.near.tpye: "),
    ("[[must-not]]\nobjects = 1\nwith.near = { at = [1, 2] }", "give `within`"),
    ("[[must-not]]\ndistance = 1", "needs `to`"),
    ('[[must-not]]\nexplored = 1\nwith.type = "tank"', "no such attribute"),
    ("[[must-not]]\nstock = 1\nplayer = 2", "from 0 to 1"),
    ("[[must-not]]\nstock = 1\nfor = 50\nby = 20", "longer than"),
    ("[[must-not]]\nstock = 1\nand = [{ stok = 1 }]", "Did you mean stock?"),
    ("[[sometimes]]\nstock = 1", "two seeds"),
    ('[[must]]\nstock = 1\n[[script]]\ndo = "hold"\nwith.side = "own"', "script.2.with: "),
    ('[[must]]\nstock = 1\n[[script]]\ndo = "move"\nwith.owner = 1', "needs `to`"),
]


@pytest.mark.parametrize(("text", "message"), MISTAKES)
def test_a_mistake_is_an_error(verdict, text, message):
    assert message in verdict(text).error
