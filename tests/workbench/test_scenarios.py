import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorts.files import RULES
from sorts.workbench.scenarios.criteria import Criterion
from sorts.workbench.scenarios.runner import run_test

STARTER = RULES / "starter" / "agent.soar"
SKIRMISH = """
[situation]
scoring = "units"
objects = [
    { type = "tank", owner = 0, at = [100, 256], count = 3 },
    { type = "marine", owner = 1, at = [300, 256] },
]
"""


@pytest.fixture
def verdict(tmp_path):
    def run(expectations, head="", situation=SKIRMISH, agent=STARTER):
        path = tmp_path / "a.test.toml"
        seeds = "" if "seeds" in head else "seeds = 1"
        path.write_text(f"agent = '{agent}'\n{seeds}\n{head}\n{situation}\n{expectations}")
        return run_test(path)

    return run


# What happens in the skirmish, and something like it that does not.
PAIRS = [
    ('command = "attack"', 'command = "move"'),
    ('command = ["move", "attack"]', 'command = ["move", "stop"]'),
    ('command = "attack"\nwith.target.type = "marine"', 'command = "attack"\nwith.target.type = "tank"'),
    ('command = "attack"\nwith.group.members = 3', 'command = "attack"\nwith.group.members = "> 3"'),
    ('command = "attack"\nwith.status = "running"', 'command = "attack"\nwith.status = "refused"'),
    ('command = "attack"\nby = 0', 'command = "attack"\nfrom = 5'),
    ('operator = "attack"', 'operator = "mine"'),
    ('rule = "attack"', 'rule = "mine"'),
    ('percept = "group"\nwith = { side = "own", moving = true }', 'percept = "group"\nwith.side = "ally"'),
    ('objects = 3\nwith = { side = "own", x = "110..500" }', 'objects = "> 0"\nwith.x = "> 400"'),
    ('score = ">= 50"', 'score = ">= 50"\nby = 3'),
    ('outcome = "win"', 'outcome = "loss"'),
]


@pytest.mark.parametrize(("happens", "does_not"), PAIRS)
def test_each_kind_of_expectation_can_pass_and_fail(verdict, happens, does_not):
    assert verdict(f"[[must]]\n{happens}\n[[must-not]]\n{does_not}").passed
    assert "It happened at tick" in verdict(f"[[must-not]]\n{happens}").failures[1][0]
    assert "It did not happen" in verdict(f"[[must]]\n{does_not}").failures[1][0]


def test_then_fixes_the_order(verdict):
    order, kill = '[[must]]\ncommand = "attack"\n', '[[must]]\nscore = "> 0"\n'
    assert verdict(f"{order}{kill}then = true").passed
    assert not verdict(f"{kill}{order}then = true").passed
    assert not verdict(f"{order}{order}then = true").passed
    assert verdict(f'{kill}[[must-not]]\ncommand = "attack"\nthen = true').passed


def test_a_refused_command_counts_only_if_its_answer_is_asked_for(verdict):
    mute = "ticks = 20\nsettings.commands-per-minute = 0"
    [failure] = verdict('[[must]]\ncommand = "attack"', mute).failures[1]
    assert "Last seen: attack ^status refused ^reason rate-limit" in failure
    assert verdict('[[must]]\ncommand = "attack"\nwith.reason = "rate-limit"', mute).passed


def test_pass_on_allows_some_seeds_to_fail(verdict):
    left = '[[must]]\nobjects = 1\nwith = { type = "control-center", x = "< 256" }\nby = 0'
    head = 'map = "mining"\nseeds = "1-8"\n'
    strict = verdict(left, head, situation="")
    passes = 8 - len(strict.failures)
    assert 0 < passes < 8
    assert not strict.passed
    assert verdict(left, f"{head}pass-on = {passes}", situation="").passed
    assert not verdict(left, f"{head}pass-on = {passes + 1}", situation="").passed


def test_another_ruleset_and_an_ally(verdict, tmp_path):
    (tmp_path / "beasts.toml").write_text(
        "tile = 16\n[types.wolf]\nradius = 4\nhp = 20\nspeed = 4\nsight = 90\nrange = 8\n"
        "min-damage = 5\nmax-damage = 5\ncooldown = 4\n[types.hare]\nradius = 3\nhp = 5\nspeed = 1\n"
    )
    pack = """[situation]
        ruleset = "beasts.toml"
        teams = [1, 1, 0]
        objects = [
            { type = "hare", owner = 0, at = [40, 40] },
            { type = "wolf", owner = 1, at = [100, 256] },
            { type = "hare", owner = 2, at = [300, 256] },
        ]"""
    hunt = '[[must]]\nobjects = 0\nwith.side = "enemy"\nby = 200\n[[must]]\noutcome = "win"'
    assert verdict(hunt, "", pack).passed
    assert not verdict(hunt, 'ally = "bot:idle"', pack).passed


def test_rules_that_run_away_fail_the_test(verdict, tmp_path):
    (tmp_path / "loop.soar").write_text("sp {flip (state <s> ^superstate nil -^on) --> (<s> ^on yes)}")
    [failure, *_] = verdict('[[must-not]]\ncommand = "stop"\nby = 3', agent="loop.soar").failures[1]
    assert "flip" in failure


MISTAKES = [
    ('[[must-not]]\ncommand = "atack"', "must-not.1.command: ", "Did you mean attack?"),
    ('[[must-not]]\noperator = "find-idel"', "must-not.1.operator: ", "Did you mean find-idle?"),
    ('[[must-not]]\nrule = "mien"', "must-not.1.rule: ", "Did you mean mine?"),
    ('[[must-not]]\npercept = "gruop"', "must-not.1.percept: ", "Did you mean group?"),
    ('[[must-not]]\ncommand = "attack"\nwith.target.tpye = "tank"', "with.target.tpye: ", "target.type?"),
    ('[[must-not]]\nobjects = 1\nwith.type = "tnak"', "with.type: ", "Did you mean tank?"),
    ('[[must-not]]\nobjects = 1\nwith.hp = "low"', "with.hp: ", "must be a number"),
    ('[[must]]\nscore = "=> 3"', "must.1.score: ", '">= 3"'),
    ('[[must]]\nscore = 1\noutcome = "win"', "must.1: ", "exactly one"),
    ("[[must]]\nscore = 1\nbye = 3", "must.1.bye: ", "Did you mean by?"),
    ("[[must-not]]\nscore = 1\nfrom = 99999", "must-not.1.from: ", "ends before"),
    ("[[must]]\nscore = 1\nthen = true", "must.1.then: ", "no [[must]] before"),
    ("[[mustnot]]\nscore = 1", "mustnot: ", "Did you mean must-not?"),
    ("", "a.test.toml: ", "expects nothing"),
    ("[[must]\n", "a.test.toml: ", "not valid TOML"),
    ("[settings]\nradius = 3\n[[must]]\nscore = 1", "a.test.toml: ", "no setting"),
    ("tils = 3\n[[must]]\nscore = 1", "tils: ", "Did you mean tiles?"),
]


@pytest.mark.parametrize(("text", "where", "repair"), MISTAKES)
def test_a_mistake_in_the_file_is_an_error_and_never_a_pass(verdict, text, where, repair):
    found = verdict(text)
    assert not found.passed
    assert where in found.error
    assert repair in found.error


@given(st.integers(-99, 99), st.integers(-99, 99), st.integers(0, 50))
def test_criteria_agree_with_arithmetic(value, low, width):
    assert Criterion.read(f"{low}..{low + width}").holds(value) == (low <= value <= low + width)
    assert Criterion.read([f"< {low}", low]).holds(value) == (value <= low)
    assert Criterion.read(f"<> {low}").holds(value) != Criterion.read(low).holds(value)


def test_a_new_agent_is_sound_and_passes_its_tests_until_it_is_broken(sorts):
    assert sorts("new", "première agent").status == 0
    rules = Path("première agent/première agent.soar")
    assert "no faults" in sorts("check", rules).out
    passing = sorts("test", "--json")
    assert (passing.status, json.loads(passing.out)["passed"], json.loads(passing.out)["failed"]) == (0, 2, 0)
    rules.write_text(rules.read_text("utf-8").replace("^kind worker", "^kind building"), "utf-8")
    failing = sorts("test", rules)
    assert failing.status == 1
    assert "seed 1: must: command mine" in failing.out
    assert failing.out.endswith("1 passed, 1 failed.\n")
    assert "^group" in sorts("test", "--agent", STARTER, "--seeds", "7", "--trace").err


@pytest.mark.parametrize("name", ["workbench.md", "scenario-tests.md"])
def test_the_manuals_example_passes(tmp_path, name):
    page = (Path(__file__).parents[2] / "docs" / name).read_text()
    path = tmp_path / "example.test.toml"
    path.write_text(page.split("```toml")[1].split("```")[0])
    assert run_test(path, ablate=True).passed


def test_new_never_overwrites(sorts):
    Path("mine").mkdir()
    Path("mine/mine.soar").write_text("precious")
    Path("file").write_text("precious")
    assert sorts("new", "mine").status == sorts("new", "file").status == sorts("new", "file/x").status == 1
    assert Path("mine/mine.soar").read_text() == Path("file").read_text() == "precious"
    assert sorts("new", 'a"b').status == sorts("new", ".").status == 2


def test_finding_no_tests_is_no_success(sorts):
    Path("env/lib").mkdir(parents=True)
    Path("env/pyvenv.cfg").touch()
    Path("env/lib/other.test.toml").touch()
    assert sorts("test").status == 2
    assert sorts("test", "absent").status == 1
