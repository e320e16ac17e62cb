"""Syntax, functions and commands, each held to the real kernel. The cases are in cases/."""

from contextlib import closing
from pathlib import Path

import pytest

from sorts.engine import create, load
from sorts.engine.syntax import RuleError

pytest.importorskip("soar_sml")
from tests.engine.oracle import Kernel, compare

FACTS = """sp {f (state <s> ^superstate nil) -->
    (<s> ^a 1 2 2.0 x |X y| -3 ^p <p> <q> ^1 one ^2.5 half ^self <s>) (<p> ^a 1 ^q <q> ^n p) (<q> ^a 2 ^n q)}
"""
FRAMES = {
    "value": "sp {t (state <s> ^superstate nil) --> (<s> ^v CASE)}",
    "actions": "sp {t (state <s> ^superstate nil) --> CASE}",
    "rule": FACTS + "sp {t CASE}",
    "file": "CASE",
}


def cases(name):
    sections = Path(__file__).with_name("cases").joinpath(f"{name}.txt").read_text("utf-8").split("\n== ")[1:]
    return [
        pytest.param(FRAMES[kind].replace("CASE", line.replace("¶", "\n")) + "\n", id=line)
        for kind, *lines in map(str.splitlines, sections)
        for line in lines
    ]


@pytest.mark.parametrize("text", cases("agree"))
def test_both_engines_agree(agent, text):
    path = agent(text)
    difference, decisions, _ = compare(path, 2)
    assert (difference, decisions > 0) == (None, True)
    written = []
    create(load(path), output=written.append).run(2)
    with closing(Kernel(path)) as kernel:
        assert len(kernel.ask("print --all").split()) == len(load(path).rules)
        assert "".join(written).strip() in kernel.printed_in(2)


@pytest.mark.parametrize("text", cases("refused"))
def test_both_engines_refuse(agent, text):
    path = agent(text)
    with pytest.raises(RuleError, match=r"agent\.soar:\d+:\d+: error"):
        load(path)
    with pytest.raises(RuleError, match="Soar refused"):
        Kernel(path)


@pytest.mark.parametrize("text", cases("lenient"))
def test_what_only_the_native_loader_reads_runs_on_both_engines(agent, text):
    path = agent(text)
    with pytest.raises(RuleError, match="Soar refused"):
        Kernel(path)
    for engine in ("native", "soar"):
        with closing(create(load(path), engine)) as mind:
            mind.run(2)
            assert (mind.decisions, mind.faults) == (2, [])
