import collections
import subprocess
import sys
from importlib.util import find_spec
from textwrap import dedent, indent

import pytest

import sorts
from sorts.engine.experta import ExpertaEngine
from sorts.engine.interface import INPUT_LINK
from sorts.errors import UserError
from sorts.files import RULES
from sorts.lab.players import load_player
from sorts.lab.python_players import PythonFile

pytestmark = pytest.mark.skipif(find_spec("experta") is None, reason="needs the experta extra")

MINING, TANKS = (RULES / "examples" / f"experta_{name}.py" for name in ("mining", "tanks"))


def source(rules):
    return "from experta import *\nclass Strategy(KnowledgeEngine):\n" + indent(dedent(rules).strip(), "    ")


def engine_for(rules):
    knowledge = PythonFile("p.py", source(rules)).player_class()()
    return ExpertaEngine(knowledge), knowledge


def facts(knowledge):
    return [fact.as_dict() for fact in knowledge.facts.values() if fact.as_dict()]


def test_the_mining_strategy_delivers():
    result = sorts.play("mining", MINING, seed=2, ticks=800)
    assert result.players[0].score > result.bound / 2
    assert not hasattr(collections, "Mapping")


def test_the_mining_strategy_finds_workers_outside_attention():
    settings = {"grouping-radius": 0, "attended-groups": 2, "decisions-per-tick": 3}
    player = sorts.play("mining", MINING, ticks=60, settings=settings).players[0]
    assert (player.commands, player.decisions) == (20, 180)


def test_the_tank_strategy_wins():
    result = sorts.play("tanks", TANKS, "bot:idle", seed=1, ticks=3000)
    assert (result.winner, result.players[0].score, result.players[0].faults) == (0, 5, [])


def test_the_command_rate_applies():
    settings = {"grouping-radius": 0, "commands-per-minute": 4}
    player = sorts.play("mining", MINING, ticks=20, settings=settings).players[0]
    assert player.commands == 4
    assert player.refusals["rate-limit"] > 0


def test_a_star_import_works_in_a_new_process_and_plays_the_same_game(tmp_path):
    (tmp_path / "p.py").write_text("from experta import *\n" + TANKS.read_text())
    command = [sys.executable, "-m", "sorts", "play", "tanks", "--agent", "p.py", "--ticks", "200", "--json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert sorts.play("tanks", TANKS, ticks=200).digest in done.stdout


def test_percepts_are_facts():
    engine, knowledge = engine_for("pass")
    group = engine.add(INPUT_LINK, "group")
    part = engine.add(group, "part")
    engine.write(group, ("x-min", "side"), (3, "own"))
    engine.decide()
    assert facts(knowledge) == [
        {0: "group", "node": group, "x_min": 3, "side": "own"},
        {0: "part", "node": part, "parent": group},
    ]
    declared = knowledge.facts.last_index
    engine.write(group, ("x-min",), (3,))
    engine.decide()
    assert knowledge.facts.last_index == declared
    engine.write(group, ("x-min", "side"), (4, None))
    engine.decide()
    assert {0: "group", "node": group, "x_min": 4} in facts(knowledge)
    engine.remove(group)
    engine.decide()
    assert facts(knowledge) == []


def test_a_command_gains_its_answer_and_goes_after_it_ends():
    engine, knowledge = engine_for("""
        @Rule()
        def start(self):
            self.declare(Fact(command="attack_move", target=[2, 1], spare_wounded=False, count=None))""")
    (command,) = engine.decide()
    assert command[1:] == ("attack-move", (("spare-wounded", "no"), ("target", 1), ("target", 2)))
    for status in ("running", None, "complete", None):
        if status:
            engine.write(command.node, ("status",), (status,))
        assert engine.decide() == []
        knowledge.seen = [*getattr(knowledge, "seen", []), [fact["status"] for fact in facts(knowledge)]]
    assert knowledge.seen == [["running"], ["running"], ["complete"], []]


def test_a_command_that_rules_retract_stays_retracted():
    engine, knowledge = engine_for("""
        @Rule()
        def start(self):
            self.declare(Fact(command="mine"))
        @Rule(AS.order << Fact(command="mine", status="running"))
        def forget(self, order):
            self.retract(order)""")
    (command,) = engine.decide()
    for status in ("running", "complete"):
        engine.write(command.node, ("status",), (status,))
        engine.decide()
        assert facts(knowledge) == []


def test_a_decision_ends_with_the_first_rule_that_commands_and_ties_go_in_file_order():
    rules = [f"@Rule()\ndef {name}(self): self.declare(Fact(command='{name}'))" for name in "cadbe"]
    engine, _ = engine_for("\n".join(rules))
    assert [[command.name for command in engine.decide()] for _ in range(6)] == [*map(list, "cadbe"), []]


def test_halt_stops_the_strategy():
    engine, _ = engine_for("@Rule()\ndef stop(self): self.halt()")
    engine.decide()
    engine.decide()
    assert (engine.halted, engine.decisions) == (True, 1)


def test_endless_firing_is_stopped_and_named(monkeypatch):
    monkeypatch.setattr("sorts.engine.experta.MAX_FIRINGS", 200)
    engine, _ = engine_for("""
        @Rule()
        def start(self): self.declare(Fact(n=0))
        @Rule(AS.fact << Fact(n=MATCH.n))
        def count(self, fact, n): self.modify(fact, n=n + 1)""")
    assert engine.decide() == []
    assert engine.halted
    assert engine.faults[0].endswith(": count.")


def test_tunables_arrive_as_a_fact(tmp_path, capsys):
    rules = "@Rule(Fact('tunable', army_size=MATCH.n))\ndef show(self, n): print(n)"
    (tmp_path / "p.py").write_text("#@tunable army-size 5 1..9\n" + source(rules))
    sorts.play("mining", tmp_path / "p.py", ticks=2, settings={"army-size": 7})
    assert capsys.readouterr().out == "7\n"


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("@Rule(Fact('game'))\ndef a(self):\n    return {}['k']", r"p.py:5: KeyError"),
        ("@Rule(Fact('game', tick=P(lambda t: t / 0)))\ndef a(self): pass", r"p.py:3: ZeroDivisionError"),
        ("@Rule(Fact('game'))\ndef a(self, tick): pass", r"p.py: TypeError: Strategy.a\(\) missing .*'tick'"),
    ],
)
def test_a_fault_in_a_rule_is_located(tmp_path, rules, message):
    (tmp_path / "p.py").write_text(source(rules))
    with pytest.raises(UserError, match=message):
        sorts.play("mining", tmp_path / "p.py", ticks=2)


def test_the_most_derived_strategy_plays_and_rivals_are_refused(tmp_path):
    path, text = tmp_path / "p.py", source("pass") + "\nclass Better(Strategy): pass\n"
    assert PythonFile(str(path), text).player_class().__name__ == "Better"
    path.write_text(text + "class Other(Strategy): pass\n")
    with pytest.raises(UserError, match="Better, Other"):
        load_player(str(path))
