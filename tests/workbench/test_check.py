import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorts.files import RULES
from sorts.lab.single import prepare
from sorts.middleware.schema.percepts import PERCEPTS
from sorts.workbench.check import check
from tests.engine.generator import generate

ORIGINALS = Path(__file__).parents[1] / "original" / "agents"


def agent(conditions, actions="(<s> ^seen yes)", more=""):
    state = "(state <s> ^in <in> ^out <out>)"
    return f"source lib/send.soar\nsp {{mine\n{state}\n{conditions}\n-->\n{actions}}}\n{more}"


def sends(attributes):
    return agent("(<in> ^group <g>) (<g> ^id <id> ^side <side>)", f"(<s> ^operator <o> +) (<o> {attributes})")


def findings(folder, text, prefix="", **options):
    """Each as its severity, the underlined text and the message."""
    path = folder / "agent.soar"
    path.write_text(text, encoding="utf-8")
    report, lines = check(f"{prefix}{path}", **options), text.split("\n")
    return [
        (f.severity, lines[f.position.line - 1][f.position.column - 1 :][: f.position.width], f.message)
        for f in report.findings
    ]


ERRORS = [
    (agent("(<s> ^io.input-lnik <x>)"), "input-lnik", "Did you mean ^input-link?"),
    (agent("(<in> -^group.under-atack yes)"), "under-atack", "Did you mean ^under-attack?"),
    (agent("-{(<in> ^group <g>) -{(<g> ^side enemey)}}"), "enemey", "Did you mean enemy?"),
    (agent("(<in> ^group.held true)"), "true", "Did you mean yes?"),
    (agent("(<in> ^group.side << own nuetral >>)"), "<<", "Did you mean neutral?"),
    (agent("(<in> ^group.side <> foe)"), "<>", "own, ally, enemy, neutral"),
    (agent("(<in> ^group.type Tank)"), "Tank", "Did you mean tank?"),
    (agent("(<in> ^group.members many)"), "many", "a whole number"),
    (agent("(<in> ^group.members 3.0)"), "3.0", "a whole number"),
    (agent("(<in> ^group.health-band < 35)"), "<", "cannot be compared"),
    (agent("(<in> ^group.<< x z >> 3)"), "<<", "has no ^z"),
    (agent("(<in> ^group.x.y 3)"), "y", "not an object"),
    (agent("(<in> ^group enemy)"), "enemy", "is an object"),
    (agent("(<in> ^tick 3)"), "tick", "It is on ^input-link.game "),
    (agent("(<in> ^tunable.reach 3)"), "reach", "#@tunable reach"),
    (agent("(<in> ^tunable.way lefft)", more="#@tunable way left left|right"), "lefft", "Did you mean left?"),
    (agent("", more="#@tunable reach 3 5..9"), "#@tunable reach 3 5..9", "from 5 to 9"),
    (agent("(<out> ^move.status done)"), "done", "complete"),
    (agent("(<out> ^find-site.fuond-x <x>)"), "fuond-x", "Did you mean ^found-x?"),
    (agent("(<out> -^atack)"), "atack", "Did you mean ^attack?"),
    (agent("", "(<out> ^stpo <c>) (<c> ^group 1)"), "stpo", "Did you mean stop?"),
    (agent("", "(<out> ^sorts.stpo.group 1)"), "stpo", "Did you mean stop?"),
    (agent("", "(<out> ^stop 1)"), "1", "a command is an object"),
    (agent("", "(<out> ^move <c>) (<c> ^group 1)"), "move", "needs ^x and ^y"),
    (agent("", "(<out> ^look <c>) (<c> ^x 1)"), "look", "needs ^y"),
    (agent("", "(<out> ^stop <c>) (<c> ^gruop 1)"), "gruop", "Did you mean ^group"),
    (agent("", "(<out> ^stop <c>) (<c> ^group 1 2)"), "2", "only one"),
    (agent("", "(<s> ^root (sqr 4))"), "sqr", "Did you mean sqrt?"),
    (sends("^send minne ^group <id>"), "minne", "Did you mean mine?"),
    (sends("^send attack ^group <id>"), "attack", "needs ^target"),
    (sends("^send stop ^group <g>"), "<g>", "Test (<g> ^id <id>)"),
    (sends("^send stop ^group <side>"), "<side>", "is a word"),
    (sends("^send attack ^group <id> ^target 1 ^tactic kyte"), "kyte", "Did you mean kite?"),
    (sends("^send train ^group <id> ^type marnie"), "marnie", "Did you mean marine?"),
    (sends("^send split ^group <id> ^count 0"), "0", "at least 1"),
    (sends("^send look ^feature enemy ^sector 9"), "9", "at most 8"),
    (
        agent(
            "(<in> ^group <g>)", "(<s> ^foe <g>)", "sp {far (state <s> ^superstate.foe.helth 3) --> (halt)}"
        ),
        "helth",
        "Did you mean ^health?",
    ),
]


@pytest.mark.parametrize(("text", "underlined", "repair"), ERRORS, ids=[row[1] for row in ERRORS])
def test_an_error_is_located_and_has_a_repair(tmp_path, text, underlined, repair):
    [(severity, marked, message)] = findings(tmp_path, text)
    assert (severity, marked) == ("error", underlined)
    assert repair in message


WARNINGS = [
    (agent("(<out> -^mine.name)", "(<s> ^name x)"), "name", "no rule writes it on ^mine"),
    (agent("(<s> -^sene)"), "sene", "Did you mean ^seen?"),
    (
        agent("(<s> ^operator.name atack)", "(<s> ^operator <o> +) (<o> ^name attack)"),
        "atack",
        "mean attack?",
    ),
    (sends("^send mine ^group <id> ^cuont 3"), "cuont", "Did you mean ^count?"),
    (
        agent("(<in> ^group.role amry)", "(<s> ^operator <o> +) (<o> ^send hold ^group 1 ^role army)"),
        "amry",
        "Did you mean army?",
    ),
    ("sp {a (state <s> ^in.group <g>) --> (halt)}", "in", "source lib/links.soar"),
    (
        "sp {a (state <s> ^type state) --> (<s> ^operator <o>) (<o> ^send stop)}",
        "send",
        "source lib/send.soar",
    ),
]


@pytest.mark.parametrize(("text", "underlined", "repair"), WARNINGS, ids=[row[1] for row in WARNINGS])
def test_the_authors_own_slips_are_warnings(tmp_path, text, underlined, repair):
    [(severity, marked, message)] = findings(tmp_path, text)
    assert (severity, marked) == ("warning", underlined)
    assert repair in message


SOUND = {
    "own attribute on a percept": agent("(<in> ^group <g>) (<g> -^marked)", "(<g> ^marked yes)"),
    "own attribute on a command": agent("(<out> -^stop.why)", "(<out> ^stop <c>) (<c> ^group 1 ^why tired)"),
    "own value on the output link": agent("(<out> -^answer)", "(<out> ^answer 42)"),
    "variable attributes": agent("(<in> ^<any> <x>) (<x> ^width <w>)"),
    "attributes made from values": agent("(<in> ^census.type <t>) (<s> -^have.tank)", "(<s> ^have.<t> 1)"),
    "parameters from a second rule": agent(
        "", "(<out> ^stop <c>)", "sp {fill (state <s> ^out.stop <c>) --> (<c> ^group 1)}"
    ),
    "commands made elsewhere": """
        sp {a (state <s> ^superstate nil) --> (<s> ^operator <o> +) (<o> ^actions.stop.group 1)}
        sp {b (state <s> ^operator.actions.<name> <c> ^io.output-link <out>) --> (<out> ^<name> <c>)}
        sp {c (state <s> ^operator.actions.stop.status complete ^io.output-link.stop.status) --> (halt)}""",
    "plain Soar": """
        sp {init (state <s> ^superstate nil -^count) --> (<s> ^operator <o> +) (<o> ^name init)}
        sp {apply (state <s> ^operator.name init) --> (<s> ^count 0 ^copy (deep-copy <s>))}
        sp {tie (state <s> ^impasse tie ^item <o> ^item-count > 1 ^quiescence t ^choices multiple)
           (<o> ^name init) --> (<s> ^best <o>)}
        sp {end (state <s> ^count 10 ^copy.anything ^smem.result.failure -^best.name init) --> (halt)}""",
}


@pytest.mark.parametrize("name", SOUND)
def test_sound_rules_raise_no_alarm(tmp_path, name):
    assert findings(tmp_path, SOUND[name]) == []


BUNDLED = [
    path
    for path in sorted(RULES.rglob("*.soar"))
    if path.stem == path.parent.name or path.parent.name in ("lib", "examples", "tutorial", "starter")
]


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
def test_bundled_rules_raise_no_alarm(path):
    assert check(str(path)).findings == []


def test_a_copy_of_the_library_raises_no_alarm(tmp_path):
    shutil.copytree(RULES / "lib", tmp_path / "lib")
    assert findings(tmp_path, "source lib/tasks.soar") == []


ATTRIBUTES = [(percept.name, name) for percept in PERCEPTS for name in percept.names]


@given(st.sampled_from(ATTRIBUTES), st.integers(0, 30), st.booleans())
def test_any_percept_passes_and_any_slip_in_it_fails(tmp_path_factory, pair, place, negated):
    folder, (percept, name) = tmp_path_factory.mktemp("slip"), pair
    slip = name[: place % len(name)] + "q" + name[place % len(name) :]
    rule = "sp {{a (state <s> ^io.input-link <in>) (<in> {}^{}.{}) --> (halt)}}"
    assert findings(folder, rule.format("-" * negated, percept, name)) == []
    assert [f[:2] for f in findings(folder, rule.format("-" * negated, percept, slip))] == [("error", slip)]


def test_rules_too_intricate_to_follow_still_have_their_percepts_checked(tmp_path):
    copy = "sp {{r{0} (state <s> ^<a>.<b> <y> ^k{0}) --> (<s> ^k{0} <n>) (<n> ^<b> <y>)}}"
    text = "\n".join([*map(copy.format, range(80)), "sp {slip (state <s> ^io.input-lnik) --> (halt)}"])
    limit, slip = findings(tmp_path, text)
    assert "too much" in limit[2]
    assert slip[:2] == ("error", "input-lnik")


@pytest.mark.parametrize("seed", range(20))
def test_generated_programs_have_no_errors(tmp_path, seed):
    assert [found for found in findings(tmp_path, generate(seed), schema=False) if found[0] == "error"] == []


def test_one_pass_finds_faults_behind_faults_and_no_echoes(tmp_path):
    text = """
        sp {a (state <s> ^io.input-lnik.gruop.side enemey) --> (halt)}
        sp {b (state <s> ^io.input-link <in>) --> (<in> ^mark 1) (<s> ^flag 1}
        sp {c (state <s> ^flag ^io.input-link.mark) --> (halt)}"""
    assert [f[1] for f in findings(tmp_path, text)] == ["input-lnik", "gruop", "enemey", "}"]


@pytest.mark.parametrize(
    ("dialect", "file"), [("sorts2008", "game1"), ("sorts2006", "game2"), ("sorts2008", "game3")]
)
def test_agents_for_the_original_links_raise_no_alarm(dialect, file):
    assert check(f"{dialect}:{ORIGINALS / file}.soar").findings == []


@pytest.mark.parametrize("dialect", ["sorts2006", "sorts2008"])
def test_all_that_an_original_link_shows_is_allowed_and_the_rest_only_warns(tmp_path, dialect):
    with prepare("full", f"{dialect}:{RULES / 'examples' / 'wait.soar'}", "bot:idle") as contest:
        contest.step()
        facts = contest.players[0].engine.facts()
    paths = {fact["value"]: "io.input-link" for fact in facts if fact["attribute"] == "input-link"}
    shown = set()
    for fact in facts:
        if fact["id"] in paths:
            shown.add(path := f"{paths[fact['id']]}.{fact['attribute']}")
            paths |= {fact["value"]: path} if fact["link"] else {}
    assert len(shown) > 80
    rules = [f"sp {{r{n} (state <s> ^{path}) --> (halt)}}" for n, path in enumerate(sorted(shown))]
    rules.append("sp {slip (state <s> ^io.input-link.groups.gruop) --> (halt)}")
    assert [f[:2] for f in findings(tmp_path, "\n".join(rules), f"{dialect}:")] == [("warning", "gruop")]


def test_the_command_prints_findings_and_sets_its_status(sorts):
    Path("a.soar").write_bytes(agent("(<in> ^gruop)\n\t(<s> ^é)").replace("\n", "\r\n").encode("utf-16"))
    Path("b.soar").write_text(agent("(<in> ^gruop)"))
    failed = sorts("check", "b.soar")
    assert failed.status == 1
    assert failed.out.startswith(
        "b.soar:4:8: error in rule mine: ^input-link has no ^gruop. Did you mean ^group?\n"
        "    (<in> ^gruop)\n           ^^^^^\n"
    )
    [finding] = json.loads(sorts("check", "b.soar", "--json").out)["findings"]
    assert (finding["file"], finding["line"], finding["column"], finding["rule"]) == ("b.soar", 4, 8, "mine")
    assert sorts("check", "b.soar", "--no-schema").status == 0
    assert sorts("check", "a.soar").status == sorts("check", "absent.soar").status == 1
    assert sorts("check", "bot:charge").status == 2
    assert sorts("check", "mining").status == 0


def test_a_map_adds_its_unit_types(sorts):
    Path("a.soar").write_text(agent("(<in> ^group.type dragon)"))
    Path("beasts.toml").write_text("[types.dragon]\nradius = 9\n")
    Path("lair.toml").write_text('ruleset = "beasts.toml"\n')
    assert "--map" in sorts("check", "a.soar").out
    assert sorts("check", "a.soar", "--map", "lair.toml").status == 0


def test_play_checks_both_players_first(sorts):
    Path("a.soar").write_text(agent("(<in> ^gruop)"))
    for role in ("--agent", "--opponent"):
        stopped = sorts("play", "tanks", role, "a.soar", "--ticks", 1, "--json")
        assert (stopped.status, stopped.out) == (1, "")
        assert "Did you mean ^group?" in stopped.err
    assert sorts("play", "mining", "--agent", "a.soar", "--ticks", 1, "--no-check").status == 0
    old = sorts("play", "mining", "--agent", "sorts2008:a.soar", "--ticks", 1)
    assert old.status == 0
    assert "warning" in old.err


def test_checking_does_not_load_the_numeric_libraries():
    code = "import sys, sorts.cli, sorts.workbench.check as c; c.check('full'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"numba", "numpy", "scipy"}.isdisjoint(loaded.split())
