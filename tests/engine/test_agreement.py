"""Whole agents on both engines. `python -m benchmarks.engine_agreement` runs thousands."""

import random
from contextlib import closing

import pytest

from sorts.engine import create, load
from tests.engine.generator import generate
from tests.engine.mutants import CLASSIC, TASKS, mutant

pytest.importorskip("soar_sml")
from sorts.engine.soar import _kernel
from tests.engine.oracle import compare, isolated, native_picture

ENDINGS = {
    "blocks-look-ahead": "Move c to table.\nMove a to table.\nMove b to c.\nMove a to b.\nThe tower is built.\n",
    "blocks-subgoaling": "Move b to c.\nMove a to b.\nThe tower is built.\n",
    "eight-puzzle": "Slide 6.\nSlide 3.\nSolved.\n",
    "hanoi": "Move disk 1 to the right.\nThe tower has moved.\n",
    "missionaries": "All are across.\n",
    "water-jug": "The large jug holds four litres.\n",
}
PREAMBLE = "soar max-elaborations 12\nsoar max-goal-depth 5\n"
# Each of these once differed.
CORNERS = {
    "a fact stays when its slot's change removes the substate that supported it": """
        sp {facts (state <s> ^superstate nil) --> (<s> ^a 1)}
        sp {propose (state <s> ^superstate.superstate nil) --> (<s> ^operator <o>)}
        sp {depend (state <s> ^superstate.p <p> ^operator <o>) --> (<s> ^c 2)}
        sp {replace (state <s> ^superstate <ss> ^operator <o>) (<ss> ^a 1) --> (<ss> ^a 1 - ^p <m>)}
        sp {result (state <s> ^superstate <ss>) (<ss> ^a <v>) --> (<ss> ^p <m>)}""",
    "a proposal stays when its slot's change removes the substate that supported it": """
        sp {propose (state <s> ^superstate <ss>) (<ss> ^type state -^b 1) --> (<ss> ^operator <o> + = 32)}
        sp {apply (state <s> ^superstate <ss> ^operator <o>) --> (<ss> ^b 1)}""",
    "replacing a justification takes a wave": """
        sp {mark (state <s> ^type state -^c) --> (<s> ^a 1)}
        sp {return (state <s> ^superstate <ss> ^a 1) (<ss> ^type state) --> (<ss> ^a 2) (<s> ^c 1)}""",
    "a justification does not reach through an item to its proposal's conditions": """
        sp {rivals (state <s> ^superstate nil) --> (<s> ^operator <o> <p>)}
        sp {propose (state <s> ^superstate <ss>) (<ss> ^superstate nil -^b) --> (<s> ^operator <o> <p>)}
        sp {return (state <s> ^item <o> ^superstate.superstate <top>) (<top> ^type state) --> (<top> ^b 1)}""",
    "elaborating an operator gets o-support while the rule also matches an older operator": """
        sp {propose (state <s> ^superstate) --> (<s> ^operator <o>)}
        sp {elaborate (state <s> ^operator <o> -^done) --> (<o> ^p 1)}
        sp {finish (state <s> ^operator.p 1 ^superstate.type state) --> (<s> ^done yes)}""",
    "so does a rule that both elaborates and applies": """
        sp {propose (state <s> ^superstate) --> (<s> ^operator <o>)}
        sp {mixed (state <s> ^operator <o> -^done) --> (<o> ^p 1) (<s> ^q 1)}
        sp {finish (state <s> ^operator ^q 1 ^superstate.type state) --> (<s> ^done yes)}""",
    "but not once that older match has gone": """
        sp {propose (state <s> ^superstate) --> (<s> ^operator <o>)}
        sp {elaborate (state <s> ^operator <o> -^done) --> (<o> ^p 1)}
        sp {finish (state <s> ^operator.p 1) --> (<s> ^done yes)}""",
    "sixty results in one decision": f"""
        sp {{facts (state <s> ^superstate nil) --> (<s> ^n {" ".join(map(str, range(60)))})}}
        sp {{return (state <s> ^superstate <ss>) (<ss> ^n <n>) --> (<ss> ^m <n>)}}""",
}


@pytest.mark.parametrize("task", TASKS)
def test_classic_task(task):
    path = CLASSIC / f"{task}.soar"
    results = []
    for engine in ("native", "soar"):
        written = []
        with closing(create(load(path), engine, output=written.append)) as mind:
            mind.run(1000)
            results.append((mind.halted, mind.faults, "".join(written), mind.decisions))
    halted, faults, output, decisions = results[0]
    assert results[0] == results[1]
    assert (halted, faults) == (True, [])
    assert output.endswith(ENDINGS[task])
    difference, compared, _ = compare(path, 1000)
    assert difference is None
    assert compared >= decisions


@pytest.mark.parametrize("name", CORNERS)
def test_corner(agent, name):
    difference, compared, _ = isolated(compare, agent(PREAMBLE + CORNERS[name]), 5)
    assert (difference, compared) == (None, 5)


@pytest.mark.parametrize(("owner", "kept"), [("<s>", 0), ("<ss>", 1)])
def test_the_kernel_frees_only_agents_that_returned_no_result(ran, owner, kept):
    before = _kernel().GetNumberAgents()
    rule = f"sp {{note (state <s> ^superstate <ss>) (<ss> ^superstate nil) --> ({owner} ^a 1)}}"
    mind, _ = ran(rule, 3, "soar")
    mind.close()
    assert (_kernel().GetNumberAgents() - before, mind.decisions, mind.decide()) == (kept, 3, [])


def test_generated_agents(agent):
    def sample():
        return {seed: compare(agent(generate(seed)), 25, seed, seed % 2 == 1) for seed in range(100)}

    results = isolated(sample, seconds=600)
    assert {seed: difference for seed, (difference, _, _) in results.items() if difference} == {}
    reached = [kind for _, _, kinds in results.values() for kind in kinds]
    assert reached.count("result") > 40
    assert {"tie", "conflict", "constraint-failure", "operator no-change", "dependency set"} <= set(reached)


@pytest.mark.parametrize("seed", range(10))
def test_classic_tasks_with_slips(agent, seed):
    assert isolated(compare, agent(mutant(seed)), 30)[0] is None


@pytest.mark.parametrize("seed", range(40))
def test_the_order_of_conditions_has_no_meaning(agent, seed):
    path = agent(generate(seed))
    written, shuffled = load(path), load(path)
    chance = random.Random(seed)
    for name, rule in shuffled.rules.items():
        conditions = tuple(chance.sample(rule.conditions, len(rule.conditions)))
        shuffled.rules[name] = rule._replace(conditions=conditions)
    engines = create(written), create(shuffled)
    # The comparison ends where the agent leaves a choice to chance.
    for _ in range(isolated(compare, path, 8)[1]):
        assert engines[0].decide() == engines[1].decide()
        assert native_picture(engines[0]) == native_picture(engines[1])


COUNTING = """
    sp {start :o-support (state <s> ^superstate nil -^n) --> (<s> ^n 0)}
    sp {propose (state <s> ^n <n>) --> (<s> ^operator <o>) (<o> ^n <n>)}
    sp {apply (state <s> ^operator.n <n> ^n <n>) --> (<s> ^n <n> - (+ <n> 1)) (write <n> | |)}
"""
CHOOSING = """
    sp {start (state <s> ^superstate nil -^n) --> (<s> ^operator <o>) (<o> ^name start)}
    sp {begin (state <s> ^operator.name start) --> (<s> ^n 0)}
    sp {propose (state <s> ^n <n>) --> (<s> ^operator <a> + = 1, = 9, <b> + = 3, <c> + = 6)
        (<a> ^name a ^n <n>) (<b> ^name b ^n <n>) (<c> ^name c ^n <n>)}
    sp {apply (state <s> ^operator <o> ^n <n>) (<o> ^name <name> ^n <n>) --> (<s> ^n <n> - (+ <n> 1)) (write <name>)}
"""
POLICIES = [
    "",
    "numeric-indifferent-mode --avg",
    "indifferent-selection --first",
    "indifferent-selection --last",
    "indifferent-selection -g\nindifferent-selection -e 0.5",
    "indifferent-selection -b\nindifferent-selection -t 4",
    "inds -g\ninds -e 1\ninds --reduction-rate epsilon exponential 0.8\ninds --auto-reduce on",
]
STOPS = [
    "sp {stop (state <s> ^n 3) --> (write end) (halt)}",
    "sp {stop (state <s> ^operator.n 3) --> (write end) (halt)}",
    "sp {stop (state <s> ^n 0) --> (halt)}",
    "sp {stop (state <s> ^n 3) --> (write (dc)) (interrupt)}",
    "sp {stop (state <s> ^n 0) --> (interrupt)}",
    "sp {stop (state <s> ^operator.n 3) --> (<s> ^done yes) (interrupt)}",
    "sp {stop :interrupt (state <s> ^n 3) --> (write end)}",
]


@pytest.mark.parametrize(
    ("rules", "more"), [(CHOOSING, policy) for policy in POLICIES] + [(COUNTING, stop) for stop in STOPS]
)
def test_whole_runs_end_alike(ran, rules, more):
    results = []
    for engine in ("native", "soar"):
        mind, written = ran(rules + more, 30, engine)
        results.append((mind.halted, mind.decisions, written))
        mind.close()
    assert results[0] == results[1]
