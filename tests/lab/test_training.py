"""Learning from game to game, through the commands that users type."""

import io
import json

import pytest

import sorts
from sorts.files import MAPS, RULES

AGENT = RULES / "examples" / "learn-tactics.soar"
SKIRMISH = MAPS / "skirmish.toml"
BANDIT = """
rl --set learning on
rl --set learning-rate 0.5
sp {propose (state <s> ^superstate nil -^pulled) --> (<s> ^operator <o>) (<o> ^arm left)}
sp {value :template (state <s> ^operator <o> +) (<o> ^arm <arm>) --> (<s> ^operator <o> = 0)}
sp {pull (state <s> ^operator.arm ^reward-link <r>) --> (<s> ^pulled yes) (<r> ^reward.value 8) (halt)}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bandit.soar").write_text(BANDIT)
    (tmp_path / "trained.soar").write_text(f'source "{AGENT.as_posix()}"\nsource values.soar')


def wins(agent):
    return sum(sorts.play("tanks", agent, seed=seed, map=SKIRMISH).winner == 0 for seed in range(900, 908))


def test_the_example_learns_to_win_and_plays_on_from_its_file():
    sorts.train("tanks", AGENT, seeds="1-50", map=SKIRMISH, values="values.soar")
    assert wins(AGENT) <= 3
    assert wins("trained.soar") >= 7


def test_training_in_two_sittings_is_training_in_one(command):
    train = ("train", "tanks", AGENT, "--map", SKIRMISH)
    status, table, _ = command(*train, "--seeds", "1-2", "--values", "values.soar")
    assert (status, table.split()[:2], table.endswith("They are in values.soar.\n")) == (
        0,
        ["games", "won"],
        True,
    )
    resumed = json.loads(command(*train, "--seeds", "3", "--values", "values.soar", "--json")[1])
    whole = json.loads(command(*train, "--seeds", "1-3", "--json")[1])
    assert resumed["values"] == whole["values"]
    assert resumed["games"][0]["digest"] == whole["games"][2]["digest"]
    assert any(whole["values"].values())


def test_why_gives_the_values_behind_a_choice(command, tmp_path):
    rival = "sp {rival (state <s> ^superstate nil -^pulled) --> (<s> ^operator <o> + = -2.5)}"
    (tmp_path / "rivals.soar").write_text(f"{BANDIT.replace('= 0', '= 4')}{rival}")
    sorts.play("tanks", "rivals.soar", map=SKIRMISH, ticks=3, replay="game.replay")
    said = command("why", "game.replay", "rival", "--tick", 0)[1]
    assert "chose by numeric preferences, and theirs add up to -2.5 and 4." in said
    assert "= 4.0)" in command("why", "game.replay", "value", "--tick", 0)[1]


def test_run_keeps_values_and_the_stepper_prints_them(command, monkeypatch):
    assert command("run", "bandit.soar", "--values", "values.soar")[0] == 0
    monkeypatch.setattr("sys.stdin", io.StringIO("run\nprint --rl\nprint rl*value*1\nstep\n"))
    shown = command("run", "bandit.soar", "--values", "values.soar", "--step")[1]
    assert "6.000000        2  rl*value*1" in shown
    assert "(<s0> ^operator <o1> = 6.0)}" in shown


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("train", "tanks", "tanks"), 1, "learns nothing without `rl --set learning on`"),
        (("train", "tanks", "bot:charge"), 2, "cannot be trained"),
        (("run", "bandit.soar", "--values", "bandit.soar"), 1, "not a file of learned values"),
        (("run", "bandit.soar", "--values", "v.soar", "--engine", "soar"), 2, "Only the native engine saves"),
    ],
)
def test_misuse_is_explained(command, words, status, message):
    found, _, error = command(*words)
    assert (found, message in error) == (status, True)
