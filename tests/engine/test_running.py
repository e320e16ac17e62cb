"""Limits, exit statuses, the links, and what debuggers see."""

import gc
import json
import subprocess
import sys
from contextlib import closing
from importlib.util import find_spec

import pytest

from sorts.engine import create, load
from sorts.engine.interface import INPUT_LINK
from tests.engine.mutants import CLASSIC

TOP = "(state <s> ^superstate nil)"
FLIP = "soar wait-snc on\nsp {flip (state <s> ^superstate nil -^a) --> (<s> ^a 1)}"
STUCK = f"sp {{go {TOP} --> (<s> ^operator <o>) (<o> ^name stuck)}}"
ENGINES = [
    "native",
    pytest.param("soar", marks=pytest.mark.skipif(not find_spec("soar_sml"), reason="extra")),
]


def sorts_run(*arguments):
    code = "import sys\nfrom sorts.cli import main\ntry: main()\nfinally: assert 'numba' not in sys.modules"
    command = [sys.executable, "-c", code, "run", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize("engine", ENGINES)
def test_run_prints_one_object(agent, engine):
    done = sorts_run(CLASSIC / "water-jug.soar", "--json", "--engine", engine)
    result = json.loads(done.stdout)
    assert (done.returncode, result["halted"], result["decisions"]) == (0, True, 9)
    assert result["output"].endswith("four litres.\n")


@pytest.mark.parametrize(
    ("text", "options", "status", "message"),
    [
        ("soar wait-snc on", ["--max-decisions", 7], 0, "Reached --max-decisions after 7"),
        (FLIP, ["--max-decisions", 3], 1, "flip"),
        (STUCK, [], 1, "operator no-change impasse on stuck"),
        ("sp {a (state <s> ^x --> (halt)}", [], 1, "agent.soar:1:21: error in rule a"),
        ("", ["--engine", "other"], 2, "other"),
    ],
)
def test_exit_status(agent, text, options, status, message):
    done = sorts_run(agent(text), *options)
    assert (done.returncode, message in done.stderr) == (status, True)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_elaboration_limit_names_the_rules_and_goes_on(ran, engine):
    mind, _ = ran(FLIP, 5, engine)
    assert (mind.decisions, mind.halted, len(mind.faults), "flip" in mind.faults[0]) == (5, False, 1, True)
    mind.close()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("text", "impasse"),
    [("", "no-change"), ("sp {a (state <s> ^type state) --> (<s> ^operator <a> <b>)}", "tie")],
)
def test_the_depth_limit_stops_and_names_the_impasse(ran, engine, text, impasse):
    mind, _ = ran(f"max-goal-depth 6\n{text}", 5000, engine)
    assert (mind.stopped, impasse in mind.faults[0]) == (True, True)
    mind.close()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_missing_function_is_a_fault_when_it_is_called(ran, engine):
    mind, _ = ran(f"sp {{a {TOP} --> (frobnicate <s>) (halt)}}", 2, engine)
    assert ["frobnicate" in fault for fault in mind.faults] == [True]
    mind.close()


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (f"sp {{a {TOP} --> (<s> ^n 1)}}\nsp {{b (state <s> ^n <n>) --> (<s> ^n <a> <b>)}}", "500,000 facts"),
        (
            f"sp {{a {TOP} --> (<s> ^n x)}}\nsp {{b (state <s> ^n <n>) --> (<s> ^n (concat <n> <n>))}}",
            "characters",
        ),
        (
            f"sp {{a (state <s> {' '.join(f'^<a{n}> <v{n}>' for n in range(14))}) --> (halt)}}",
            "while matching a (agent.soar:1), the rules have over 1,500,000 partial matches",
        ),
        (
            f"sp {{a {TOP} --> (<s> ^n {' '.join(map(str, range(100)))})}}\n"
            f"sp {{b (state <s> ^n <a> ^n <b>) --> (<s> ^m {' '.join(map(str, range(200)))})}}",
            "1,000,000 actions at once, which is the limit. The last rules to fire: b (agent.soar:2).",
        ),
    ],
    ids=["facts", "symbol", "matches", "actions"],
)
def test_endless_growth_is_stopped(ran, text, limit):
    mind, _ = ran(text)
    assert (mind.stopped, limit in mind.faults[0]) == (True, True)


def test_a_substate_that_counts_for_ever_is_stopped(ran):
    counting = """
        sp {start :o-support (state <s> ^superstate.superstate nil -^n) --> (<s> ^n 0)}
        sp {propose (state <s> ^n <n>) --> (<s> ^operator <o>)}
        sp {add (state <s> ^operator ^n <n>) --> (<s> ^n <n> - (+ <n> 1))}"""
    mind, _ = ran(counting, 300_000)
    assert (mind.stopped, "500,000 firings" in mind.faults[0]) == (True, True)


def test_an_action_that_cannot_be_done_is_skipped_with_a_warning(ran):
    mind, written = ran(f"sp {{a {TOP} --> (<s> ^x (div 1 0)) (write on) (halt)}}")
    assert (written, mind.faults, len(mind.warnings)) == ("on", [], 1)


def test_a_seed_fixes_every_choice(agent):
    program = load(agent(f"sp {{a {TOP} --> (write (rand-int 1000000)) (halt)}}"))
    written = []
    for seed in (1, 1, 2):
        create(program, seed=seed, output=written.append).run(1)
    assert written[0] == written[1] != written[2]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_join_by_key_follows_the_input(agent, engine):
    text = """soar wait-snc on
        sp {aim (state <s> ^io <io>) (<io> ^input-link <in> ^output-link <out>)
            (<in> ^group <g> <e>) (<g> ^foe <id>) (<e> ^id <id> ^name <name>) --> (<out> ^aim.at <name>)}"""
    with closing(create(load(agent(text)), engine)) as mind:

        def aims():
            return [command.parameters[0][1] for command in mind.decide()]

        own, first, second, other = [
            mind.add(INPUT_LINK, name) for name in ("group", "group", "group", "tree")
        ]
        for node, id, name in ((first, 1, "first"), (second, 2, "second"), (other, 1, "tree")):
            mind.write(node, ("id", "name"), (id, name))
        mind.write(own, ["foe"], [1])
        assert (aims(), aims()) == (["first"], [])
        mind.write(second, ["id"], [1])
        assert aims() == ["second"]
        mind.remove(first)
        mind.write(own, ["foe"], [1.0])
        assert aims() == []
        mind.write(own, ["foe"], [1])
        assert aims() == ["second"]


def test_events_rebuild_working_memory():
    facts = {}

    def listener(kind, event):
        json.dumps(event)
        if kind == "fact-added":
            facts[event["tag"]] = event
        elif kind == "fact-removed":
            del facts[event["tag"]]

    program = load(CLASSIC / "blocks-look-ahead.soar")
    watched, unwatched = create(program, listener=listener), create(program)

    def triples(found):
        return sorted((fact["id"], str(fact["attribute"]), str(fact["value"])) for fact in found)

    while not watched.halted:
        watched.decide()
        unwatched.decide()
        assert triples(facts.values()) == triples(watched.facts()) == triples(unwatched.facts())


def test_costs_count_firings_and_partial_matches():
    mind = create(load(CLASSIC / "hanoi.soar"))
    mind.count_costs()
    mind.run(100)
    firings, partial_matches = mind.costs()["apply*disk"]
    assert firings == 15 < partial_matches


@pytest.mark.parametrize("task", ["missionaries", "eight-puzzle", "hanoi"])
def test_an_engine_frees_all_that_it_made(task):
    program = load(CLASSIC / f"{task}.soar")

    def blocks_after_a_run():
        for decisions in (20, 300):
            create(program).run(decisions)
        gc.collect()
        return sys.getallocatedblocks()

    before = blocks_after_a_run()
    assert blocks_after_a_run() - before < 50
