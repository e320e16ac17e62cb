import json
import re
import signal
from pathlib import Path

import pytest

from sorts.cli.run import _Page
from sorts.files import RULES

COUNT = """
sp {start (state <s> ^superstate nil -^count) --> (<s> ^operator <o> +) (<o> ^name start)}
sp {apply*start (state <s> ^operator.name start) --> (<s> ^count 0)}
sp {add (state <s> ^count {<n> < 5}) --> (<s> ^operator <o> + >) (<o> ^name add ^to (+ <n> 1))}
sp {rest (state <s> ^count <n>) --> (<s> ^operator <o> +) (<o> ^name rest)}
sp {apply*add (state <s> ^operator.to <m> ^count {<n> < <m>}) --> (<s> ^count <n> - <m>)}
sp {stop (state <s> ^operator.name rest ^count 5) --> (write |done|) (halt)}
"""
MINER = ("play", "mining", "--agent", RULES / "tutorial" / "miner.soar", "--ticks", 30)


@pytest.fixture
def answers(sorts):
    """What the stepper answers to each command."""

    def run(*commands, arguments=("run", "count.soar"), rules=COUNT):
        Path("count.soar").write_text(rules)
        outcome = sorts(*arguments, "--step", typed="\n".join(commands) + "\n")
        assert outcome.status == 0
        return [part.partition("\n")[2] for part in outcome.out.split("soar> ")[1 : len(commands) + 1]]

    return run


def test_step_and_run_count_decisions(answers):
    said = answers("step", "", "run 2", "print s1.count", "run", "p <ts>.count")
    assert [re.search(r"decision (\d+)", line)[1] for line in said[:3]] == ["1", "2", "4"]
    assert said[3:] == ["2\n", "done\nThe run has ended. Look around, or step to finish.\n", "5\n"]


def test_print_shows_the_stack_objects_origins_and_rules(answers):
    _, stack, operator, deep, origins, rule = answers("s 2", "p", "p <o>", "p s1 -d 2", "p -i S1", "p add")
    assert re.fullmatch(r"==>S: S1\n   O: O\d \(add\)\n", stack)
    assert re.fullmatch(r"\(O\d \^name add \^to 1\)\n", operator)
    assert f"  {operator}" in deep
    assert "S1 ^count 0)  o-support, from apply*start" in origins
    assert rule.startswith("# count.soar:4:5\nsp {add (state")


def test_preferences_and_matches_explain_a_decision(answers):
    _, preferences, failing, matching, fired = answers(
        "s 2", "preferences", "matches stop", "matches", "fired"
    )
    assert "(add) >)  i-support, from add" in preferences
    assert "(rest) +)  i-support, from rest" in preferences
    assert re.search(r">> +0 .*name rest", failing)
    assert matching.split()[1::2] == ["add", "rest", "apply*add"]
    assert sorted(fired.split()[1::2]) == ["add", "apply*start", "rest", "start"]


def test_breakpoints_pause_until_deleted(answers):
    said = answers(
        "break apply*add", "break operator rest", "break decision 4", "run", "delete 1", "run", "run"
    )
    assert said[3] == "Breakpoint 1. decision 2: apply*add fires in S1\n"
    assert said[4] == "1. operator rest\n2. decision 4\n"
    assert said[5].startswith("Breakpoint 2. decision 4:")
    assert re.fullmatch(r"Breakpoint 1. decision 7: O: O\d+ \(rest\)\n", said[6])


def test_an_interrupt_is_a_breakpoint(answers):
    rules = COUNT + "sp {three (state <s> ^count 3) --> (interrupt)}"
    paused, ended = answers("run", "run", rules=rules)
    assert "three fires" in paused
    assert ended.startswith("done")


MISTAKES = {
    "stpe": "Did you mean step?",
    "step x": "whole number",
    "print z9": "no z9",
    "print s1.cuont": "Did you mean count?",
    "print --deep": "--depth N",
    "matches ad": "Did you mean add?",
    "break operator rets": "Did you mean rest?",
    "break tick": "Write break",
    "delete 4": "no breakpoint 4",
}


def test_a_mistyped_command_is_explained_and_changes_nothing(answers):
    _, *said, after = answers("step 2", *MISTAKES, "step")
    assert [
        repair for repair, answer in zip(MISTAKES.values(), said, strict=True) if repair not in answer
    ] == []
    assert after.startswith("decision 3:")


def test_a_game_can_be_stepped_by_ticks_and_commands(answers):
    commands = (
        "break command mine",
        "run",
        "tick 3",
        "print in.game.tick",
        "break tick 20",
        "run",
        "print out -d 2",
    )
    said = answers(*commands, arguments=MINER)
    assert said[1] == "Breakpoint 1. tick 0, decision 1: mine: running\n"
    assert said[3] == "3\n"
    assert said[5].startswith("Breakpoint 2. tick 20,")
    assert "^status running" in said[6]


def test_neither_stepping_nor_profiling_changes_the_game(sorts):
    digest = json.loads(sorts(*MINER, "--json").out)["digest"]
    assert digest in sorts(*MINER, "--step", typed="next\nmatches\np in -d 3\npreferences\nrun\nrun\n").out
    assert digest in sorts(*MINER, "--profile").out


def test_ctrl_c_pauses_a_run(answers, monkeypatch):
    monkeypatch.setattr(_Page, "write", lambda *_: signal.raise_signal(signal.SIGINT))
    paused, count = answers("run", "p s1.count", rules=COUNT + "sp {two (state <s> ^count 2) --> (write x)}")
    assert paused.startswith("Interrupted. decision 4:")
    assert count == "2\n"


def test_stepping_needs_rules_and_a_screen(sorts):
    assert sorts("play", "mining", "--agent", "bot:idle", "--step").status == 2
    assert sorts(*MINER, "--step", "--json").status == 2


def test_the_profile_names_the_dearest_rule_and_accounts_for_all_the_time(sorts):
    triple = "(<in> ^group.x <a> ^group.y <b> ^game.tick <t> ^sector.index <i>)"
    Path("slow.soar").write_text(
        f"source tutorial/raider.soar\nsp {{dear (state <s> ^in <in>) {triple} --> (<s> ^sum (+ <a> <b> <t> <i>))}}"
    )
    result = json.loads(
        sorts("play", "tanks", "--agent", "slow.soar", "--ticks", 5, "--profile", "--json").out
    )
    layers, rules = result["profile"]["layers"], result["profile"]["rules"]
    assert (rules[0]["rule"], rules[0]["position"]) == ("dear", "slow.soar:2:5")
    assert min(layers.values()) > 0
    assert sum(layers.values()) == pytest.approx(result["seconds"]["total"], rel=0.05)


def test_run_profiles_rules_alone(sorts):
    Path("count.soar").write_text(COUNT)
    rules = json.loads(sorts("run", "count.soar", "--profile", "--json").out)["profile"]["rules"]
    assert {rule["rule"]: rule["firings"] for rule in rules}["apply*add"] == 5
    assert "apply*add (count.soar:6:5)" in sorts("run", "count.soar", "--profile").err
