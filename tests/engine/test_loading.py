"""Rule files as people save them, and as they go wrong."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorts.engine import create, load
from sorts.engine.loader import read
from sorts.engine.syntax import RuleError
from sorts.errors import UserError
from tests.engine.mutants import CLASSIC

TOP = "(state <s> ^superstate nil)"
HELLO = f"# caf\u00e9\nsp {{hello\n\t{TOP}\n-->\n\t(write |h\u00e9llo|) (halt)}}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(ran, encoding, line_end):
    assert ran(HELLO.replace("\n", line_end).encode(encoding))[1] == "h\u00e9llo"


@pytest.mark.parametrize(
    "text",
    [
        'source "my rules/in/hello.soar"',
        "source my rules\\in\\hello.soar",
        "source {my rules\\in\\hello.soar}",
        'load file "my rules/first.soar"',
        'pushd "my rules"\npushd in\nsource hello.soar\npopd\npopd',
        'pushd "my rules/in"\npopd\ncd "my rules"; source first.soar -v',
        'alias read source\nread "my rules/first.soar"',
    ],
)
def test_source_is_relative_to_the_including_file(agent, ran, text):
    agent(HELLO, "my rules/in/hello.soar")
    agent("source in/hello.soar", "my rules/first.soar")
    assert ran(text)[1] == "h\u00e9llo"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source agent.soar", "1:8: error: agent.soar sources itself"),
        ("source absent.soar", "1:8: error: there is no file absent.soar"),
        ("source \u201cagent.soar\u201d", "straight quotes"),
        (f"sp {{a {TOP} --> (write \u201chi\u201d)}}", "1:46: error in rule a: \u201c is a curly quote"),
        ("sp {a (state <s> ^x 1,5) --> (halt)}", "A decimal number takes a point"),
        (f"SP {{a {TOP} --> (halt)}}", "Did you mean sp?"),
        (f"sp {{a {TOP} --> (<t> ^x 1)}}", "<t> is neither tested"),
        (f"sp {{a {TOP} --> (halt)\nsp {{b {TOP} --> (halt)}}", "in rule a: the rule's closing } is missing"),
        (
            f"sp {{a {TOP} {'-{' * 50_000}(<s> ^a){'}' * 50_000} --> (halt)}}",
            "nesting is over the limit of 50",
        ),
        (f"sp {{a {TOP} --> (<s> ^a {'(+ ' * 500}{')' * 500})}}", "nesting is over the limit of 50"),
        ("{" * 50_000, "1:1: error: this { is never closed"),
        (f"sp {{a (state <s> ^{'a.' * 500}b) --> (halt)}}", "over the limit of 400 conditions"),
        (f"gp {{a {TOP} --> (<s> ^a {'[1 2 3 4] ' * 30})}}", "1 to 20,000 rules"),
        (f"sp {{a {TOP} --> (<s> ^a {'9' * 5000})}}", "does not fit in 64 bits"),
        ("sp {a " + "{" * 300_000, "1:4: error: this rule is over the limit of 200,000 words"),
        ("echo" + " a" * 300_000, "1:6: error: this command is over the limit of 200,000 words"),
        (f"sp {{a {TOP} --> (write " + '"\\' * 50_000, '1:46: error in rule a: this " is never closed'),
        (
            f"gp {{a {TOP} --> (<s> ^a {'[1 2 3 4] ' * 7}{'x ' * 5000})}}",
            "1:1: error: the agent is over the limits",
        ),
        (f"sp {{a {TOP} --> (write \u201ehi\u201c)}}", "is a curly quote"),
        ("max-elaborations many", "expected a whole number"),
        (bytes(range(256)) * 40, "1:1: this is not a text file"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_located_and_named(agent, text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load(agent(text))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (f"sp {{a {TOP} --> (<s> ^x (exec date))}}", "exec"),
        (f"sp {{a {TOP} --> (tcl |puts x|)}}", "tcl"),
        (f"sp {{a {TOP} --> (write (cmd output log |out.txt|))}}", "cmd"),
        ("exec date", "exec"),
        ("output log out.txt", "log"),
        ("clog out.txt", "clog"),
        ("command-to-file out.txt print s1", "command-to-file"),
        ("output command-to out.txt print s1", "command-to-file|command-to"),
        ("save agent out.txt", "save"),
        ("rete-net --save out.txt", "rete-net"),
        ("load library out", "library"),
        ("soar tcl on", "tcl"),
        ("smem --set path out.txt", "path"),
        ("epmem --backup out.txt", "--backup"),
        ("alias keep save\nkeep agent out.txt", "save"),
    ],
)
def test_running_programs_and_writing_files_are_refused_by_name(agent, text, name):
    path = agent(text)
    with pytest.raises(RuleError, match=f"({name}) is refused"):
        load(path)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("text", "mechanism"),
    [
        ("learn --on", "chunking"),
        ("chunk always", "chunking"),
        ("smem --set learning on", "semantic memory"),
        ("smem --add {(<a> ^b c)}", "semantic memory"),
        ("epmem --enable", "episodic memory"),
        ("svs --enable", "SVS"),
    ],
)
def test_other_mechanisms_point_to_the_kernel(agent, text, mechanism):
    with pytest.raises(RuleError, match=f"{mechanism}.*--engine soar"):
        create(load(agent(text)))


def test_learning_that_is_switched_off_again_needs_no_kernel(ran):
    assert ran(f"learn --on\nlearn --off\n{HELLO}")[0].halted


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (f"sp {{a {TOP} --> (write 1)}}\nsp {{a {TOP} --> (write 2)}}", "replaces the rule"),
        (f"sp {{a {TOP} --> (write 2)}}\nsp {{b {TOP} --> (write 2)}}", "duplicate of a"),
        (f"sp {{a {TOP} (<x> ^input-link) --> (write 2)}}", "not connected"),
        ("sp {a (state <s> -^superstate.type) --> (write 2)}", "positive test"),
        (f"sp {{a {TOP} --> (write 2) (<s> ^x 1,5)}}", "takes a point"),
        (f"sp {{a {TOP} --> (write 2)}}\nsp {{b (state <s> ^x) --> (wrte 2)}}", "Did you mean write?"),
    ],
)
def test_warnings(agent, ran, text, warning):
    assert [warning in found.message for found in load(agent(text)).warnings] == [True]
    assert ran(text, 2)[1] == "2"


def test_a_file_that_is_sourced_twice_defines_its_rules_again(agent):
    agent(f"sp {{a {TOP} --> (write 1)}}\nsp {{b {TOP} --> (write 2)}}", "twice.soar")
    program = load(agent(f"source twice.soar\nexcise a\nsp {{c {TOP} --> (halt)}}\nsource twice.soar"))
    assert (list(program.rules), program.warnings) == (["c", "a", "b"], [])


def test_every_error_is_reported_in_one_pass(agent):
    program = read(
        agent(f"sp {{a {TOP} -> }}\nsp {{b {TOP} --> (halt)}}\nwtach 1\nsp {{c (state <s> ^) --> }}")
    )
    assert ([error.position.line for error in program.errors], list(program.rules)) == ([1, 3, 4], ["b"])


SAMPLE = (CLASSIC / "water-jug.soar").read_text()[:1200]
PIECES = [
    *'{}()<>^-+|"#;.,=![]\\\n 1',
    "-->",
    "<<",
    ">>",
    "<s>",
    "state",
    "sp ",
    "gp ",
    "-{",
    "\nexcise ",
    "1.5",
]


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 6), st.sampled_from(PIECES)), max_size=4)
)
def test_damaged_text_gives_located_errors_or_runs(tmp_path_factory, edits):
    text = SAMPLE[: SAMPLE.rindex("sp {")]
    for place, length, piece in edits:
        text = text[:place] + piece + text[place + length :]
    path = tmp_path_factory.getbasetemp() / "damaged.soar"
    path.write_text(text)
    program = read(path)
    for found in program.errors + program.warnings:
        assert 1 <= found.position.line <= text.count("\n") + 1
        assert found.render(program.sources).startswith(f"{path}:")
    if not program.kernel_only:
        mind = create(program)
        mind.run(3)
        assert mind.decisions == 3 or mind.halted
