"""Soar-RL: values worked out by hand, then the real kernel's, then values kept in a file."""

from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorts.engine import create, load
from sorts.engine.loader import read
from sorts.engine.values import keeping
from sorts.errors import UserError

# It steps from 0 to 3 and halts, with a reward of 1 at each place after the first.
WALK = """
rl --set learning on
rl --set learning-rate 0.5
soar wait-snc on
sp {start (state <s> ^superstate nil -^at) --> (<s> ^operator <o>) (<o> ^name start)}
sp {begin (state <s> ^operator.name start) --> (<s> ^at 0)}
sp {propose (state <s> ^at <at>) --> (<s> ^operator <o> + =) (<o> ^from <at>)}
sp {step (state <s> ^at <at> ^operator.from <at>) --> (<s> ^at <at> - (+ <at> 1))}
sp {reward (state <s> ^at > 0 ^reward-link <r>) --> (<r> ^reward.value 1)}
sp {stop (state <s> ^at 3) --> (halt)}
"""
TABLE = "sp {table :template (state <s> ^operator <o> +) (<o> ^from <at>) --> (<s> ^operator <o> = 2)}\n"
ENDS = """
sp {first (state <s> ^operator <o> +) (<o> ^from 0) --> (<s> ^operator <o> = 0)}
sp {last (state <s> ^operator <o> +) (<o> ^from 2) --> (<s> ^operator <o> = 4)}
"""
NAMES = [f"rl*table*{number}" for number in (1, 2, 3)]


def values(mind):
    return {name: value for name, (value, _) in mind.values().items()}


def episode(program, **more):
    mind = create(program, **more)
    mind.run(10)
    return mind


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        # Each moves half-way to its reward plus 0.9 of the next value, which is 0 after the halt.
        (TABLE, dict(zip(NAMES, (2.4, 2.4, 1.5), strict=True))),
        (TABLE + "rl --set discount-rate 0", dict.fromkeys(NAMES, 1.5)),
        (TABLE + "rl --set decay-mode exp", dict(zip(NAMES, (2.8, 2.8, 1), strict=True))),
        (TABLE + "rl --set learning off", dict.fromkeys(NAMES, 2)),
        (ENDS, {"first": (1 + 0.9 + 0.81 * 4) / 2, "last": 2.5}),
        (ENDS + "rl --set temporal-discount off", {"first": (1 + 1 + 0.9 * 4) / 2, "last": 2.5}),
        (ENDS + "rl --set temporal-extension off", {"first": 0.5, "last": 2.5}),
        (ENDS + "rl --set eligibility-trace-decay-rate 1", {"first": 2.57 - 0.9 * 1.5, "last": 2.5}),
        (ENDS + "excise --rl", {}),
    ],
)
def test_values_worked_out_by_hand(ran, more, expected):
    assert values(ran(WALK + more)[0]) == pytest.approx(expected)


def test_engines_of_one_program_learn_apart(agent):
    program = load(agent(WALK + TABLE + ENDS))
    waiting, first = create(program), episode(program)
    assert values(waiting) == {"first": 0, "last": 4}
    assert values(episode(program)) == values(first) != values(waiting)
    assert program.rules == load(agent(WALK + TABLE + ENDS)).rules


def test_an_agent_that_does_not_learn_keeps_no_values(ran):
    assert ran(WALK + ENDS + "rl --set learning off")[0].values() == {}


def test_events_and_preferences_give_the_learned_value(agent):
    always = "sp {any (state <s> ^operator <o> +) (<o> ^from) --> (<s> ^operator <o> = 2)}"
    events = []
    mind = create(load(agent(WALK + always)), listener=lambda *event: events.append(event))
    mind.run(3)
    update = {"rule": "any", "state": "S1", "old": 2, "new": pytest.approx(2.4), "reward": 1}
    assert [event for kind, event in events if kind == "rl-update"] == [update]
    decision = [event for kind, event in events if kind == "decision"][-1]
    numeric = [p for p in decision["operators"][0]["preferences"] if p["rl_rule"]]
    assert [(p["rule"], p["referent"]) for p in numeric] == [("any", pytest.approx(2.4))]


def test_templates_that_never_repeat_meet_a_limit(agent, ran):
    numbers = " ".join(map(str, range(225)))
    mind, _ = ran(
        f"sp {{facts (state <s> ^superstate nil) --> (<s> ^operator <o> ^a {numbers} ^b {numbers})}}\n"
        "sp {pairs :template (state <s> ^operator <o> + ^a <a> ^b <b>) --> (<s> ^operator <o> = 0)}"
    )
    assert (
        "templates have made over 50,000 rules, which is the limit. The last rules to fire: pairs"
        in mind.faults[0]
    )


def test_a_value_that_diverges_stops_the_agent(ran):
    mind, _ = ran(WALK.replace("value 1)", "value 1.0e308 1.5e308)") + ENDS)
    assert mind.stopped
    assert "the value of first has diverged" in mind.faults[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rl --set learning-rate 2", "1:24: error: expected a number from 0 to 1"),
        ("rl --set learning-rate 0,5", "such as 0.5; found 0,5"),
        ("rl --set learning-policy greedy", "expected one of sarsa, q-learning"),
        (
            "rl --set discont-rate 1",
            "1:10: error: rl has no setting discont-rate. Did you mean discount-rate",
        ),
        ("rl --set eligibility-trace-tolerance 0", "must be above 0"),
        ("rl --set learning", "as in: rl --set learning on"),
        ("rl --set update-log-path out.txt", "update-log-path is refused"),
        (TABLE.replace("= 2", "= (+ <at> 1)"), "1:5: error in rule table: a template has exactly one action"),
        (
            TABLE.replace(":template", ":template :o-support"),
            "a template with :o-support needs the real Soar",
        ),
    ],
)
def test_what_cannot_be_done_is_located(agent, text, message):
    with pytest.raises(UserError, match=message):
        create(load(agent(text)))


# The real kernel

FACTS = """sp {facts (state <s> ^superstate nil) --> (<s> ^q <q> ^r <q> ^a 1 2 ^f 1.5 ^w x) (<q> ^z 3)}\n"""
CHOICE = "--> (<s> ^operator <o> = 0.5)}"
PROPOSED = "(state <s> ^operator <o> +) (<o> ^from <at>)"
CORNERS = {
    "a written rule takes the place of one that a template would make": TABLE + ENDS,
    "so does any rule with those conditions": TABLE
    + "sp {note (state <s> ^operator <o> +) (<o> ^from 1) --> (<o> ^noted yes)}",
    "two templates make one rule": TABLE
    + f"sp {{other :template (state <s> ^operator <o> +) (<o> ^from {{<at> > 7}}) {CHOICE}",
    "a template with no constant to fill in": f"sp {{one :template (state <s> ^operator <o> + ^q <q>) {CHOICE}",
    "two variables have one object": f"sp {{one :template {PROPOSED} (<s> ^q <q> ^r <r>) (<r> ^<k> <v>) {CHOICE}",
    "the same constants in either order": f"sp {{one :template {PROPOSED} (<s> ^a <a> ^a <b>) {CHOICE}",
    "tests go, and negations stay": f"sp {{one :template {PROPOSED} (<s> ^f > 1 -^g) -{{(<s> ^q.z 2)}} {CHOICE}",
    "a first value that is no number": f"sp {{one :template {PROPOSED} (<s> ^w <w>) --> (<s> ^operator <o> = <w>)}}",
    "rules that differ only in value": f"sp {{one {PROPOSED} {CHOICE}\n"
    f"sp {{two {PROPOSED} --> (<s> ^operator <o> = 3)}}",
    "unless chunk-stop is off": f"rl --set chunk-stop off\nsp {{one {PROPOSED} {CHOICE}\n"
    f"sp {{two {PROPOSED} --> (<s> ^operator <o> = 3)}}",
    "a second action makes it no RL rule": f"{TABLE}sp {{one {PROPOSED} --> (<s> ^operator <o> = 1) (<o> ^x 1)}}",
    "one rule matches twice": f"sp {{one {PROPOSED} (<s> ^a <a>) {CHOICE}",
    "a required operator": f"{TABLE}sp {{must {PROPOSED} --> (<s> ^operator <o> !)}}",
    "a mean counts a binary preference": f"numeric-indifferent-mode --avg\n{TABLE}"
    f"sp {{pair {PROPOSED} (<s> ^q <q>) --> (<s> ^operator <o> = <q>)}}",
    "history is read from the documentation": "rl --set meta on\nrl --set decay-mode exp\n"
    f'sp {{one "rl-updates=3;delta-bar-delta-h=0;" {PROPOSED} {CHOICE}',
    "but only with meta on": f'rl --set decay-mode exp\nsp {{one "rl-updates=3;" {PROPOSED} {CHOICE}',
}


@pytest.fixture
def kernel():
    pytest.importorskip("soar_sml")
    from tests.engine import learners, oracle

    return learners, oracle.isolated


@pytest.mark.parametrize("name", CORNERS)
def test_corner(agent, kernel, name):
    learners, isolated = kernel
    difference, updates = isolated(learners.compare, agent(WALK + FACTS + CORNERS[name]), 8)
    assert difference is None
    assert updates > 0 or "no number" in name


def test_generated_learners(agent, kernel):
    learners, isolated = kernel
    results = isolated(
        lambda: {seed: learners.compare(agent(learners.generate(seed)), 40, seed) for seed in range(40)},
        seconds=300,
    )
    assert {seed: difference for seed, (difference, _) in results.items() if difference} == {}
    assert sum(updates for _, updates in results.values()) > 1500


def test_the_soar_engine_gets_the_settings_and_saved_values(agent, kernel):
    learners, isolated = kernel
    path = agent(WALK + TABLE + "rl --set decay-mode log")
    learn(path, path.with_name("values.soar"))
    program = load(agent("source agent.soar\nsource values.soar", "both.soar"))

    def theirs():
        with closing(episode(program, engine="soar")) as mind:
            return learners.kernel_values(mind)

    ours = learners.native_values(episode(program))
    assert learners.agree(ours, isolated(theirs))
    assert [row[2] for row in ours] == [2, 2, 2]


# Files of values

VERSION_1 = """# Values learned with SORTS, version 1.
rl --set meta on

sp {rl*table*7
    "rl-updates=4;delta-bar-delta-h=0.0;"
    (state <s0> ^operator <o1> +)
    (<o1> ^from 2)
    -->
    (<s0> ^operator <o1> = 9.0)}
"""


def learn(path, file):
    with keeping(load(path), file) as (program, save):
        mind = episode(program)
        save(mind.learned().values())
    return mind


def test_values_carry_on_from_the_file(agent, tmp_path):
    path, file = agent(WALK + TABLE), tmp_path / "new folder" / "values.soar"
    learn(path, file)
    assert list(learn(path, file).values().values()) == [
        (pytest.approx(value), 2) for value in ((2.4 + 1 + 0.9 * 2.4) / 2, (2.4 + 1 + 0.9 * 1.5) / 2, 1.25)
    ]


def test_a_file_of_values_can_be_sourced(agent, tmp_path):
    learned = learn(agent(WALK + TABLE + ENDS), tmp_path / "values.soar")
    program = load(agent("source agent.soar\nsource values.soar", "trained.soar"))
    assert program.warnings == []
    assert create(program).values() == learned.values()


def test_version_1_opens(agent):
    mind = learn(agent(WALK + TABLE), agent(VERSION_1, "values.soar"))
    assert mind.values()["rl*table*7"] == (5, 5)
    assert list(mind.values()) == ["rl*table*7", "rl*table*8", "rl*table*9"]


@pytest.mark.parametrize(
    ("rules", "saved", "message"),
    [
        (WALK + TABLE, WALK, "values.soar:1:1: this is not a file of learned values"),
        (WALK + TABLE, VERSION_1.replace("version 1", "version 2"), "from a later release"),
        (WALK + TABLE, VERSION_1[:-9], "values.soar:9:.*closing } is missing"),
        (WALK, VERSION_1, "values.soar:4:5: .* the agent no longer has this rule"),
        (WALK + TABLE.replace("^from", "^to"), VERSION_1, "the agent no longer has this rule"),
        (TABLE, VERSION_1, "learns nothing without"),
    ],
)
def test_a_file_that_does_not_suit_is_left_alone(agent, rules, saved, message):
    file = agent(saved, "values.soar")
    with pytest.raises(UserError, match=message):
        learn(agent(rules), file)
    assert file.read_text() == saved
    assert len(list(file.parent.iterdir())) == 2


def test_two_learners_cannot_share_a_file(agent, tmp_path):
    path, file = agent(WALK + TABLE), tmp_path / "values.soar"
    with keeping(load(path), file), pytest.raises(UserError, match="another program is learning"):
        learn(path, file)


WORDS = (WALK + TABLE + ENDS + VERSION_1).split(" ")
PIECES = [
    *'{}()<>^-+|"=',
    ":template",
    "<at>",
    "<s>",
    "1.0e999",
    "-{",
    "-^at",
    "\nrl --set",
    "\nexcise --rl\n",
]


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, len(WORDS) - 1), st.sampled_from(PIECES + WORDS)), max_size=3))
def test_damaged_learners_give_errors_or_run(tmp_path_factory, edits):
    path = tmp_path_factory.getbasetemp() / "damaged.soar"
    path.write_text(" ".join(dict(edits).get(place, word) for place, word in enumerate(WORDS)))
    mind = create(read(path))
    mind.run(5)
    mind.finish()
    assert mind.halted
    assert mind.learned().keys() == mind.values().keys()
