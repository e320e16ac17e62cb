"""The capability probes: `full` passes each, and fails it without the rules that it rests on."""

import re
from pathlib import Path

import pytest

from sorts.files import MAPS
from sorts.lab.matches.seeds import read_seeds
from sorts.workbench.scenarios.files import SUFFIX, read_test
from sorts.workbench.scenarios.runner import run_test

PROBES = sorted((MAPS / "probes").glob(f"*{SUFFIX}"))
each_probe = pytest.mark.parametrize("path", PROBES, ids=lambda path: path.name.removesuffix(SUFFIX))


@each_probe
def test_a_probe_passes_and_fails_without_its_rules(path):
    verdict = run_test(path, ablate=True)
    assert verdict.passed, verdict.error or verdict.overall or verdict.failures
    assert verdict.ablated


@each_probe
def test_a_probe_is_about_what_the_one_full_agent_does(path):
    file = read_test(path)
    assert (file.agent, file.settings) == ("full", {})
    assert len(read_seeds(file.seeds)) >= 3
    assert not {expectation.kind for _, expectation in file.expectations()} & {"rule", "operator"}


def test_the_manual_lists_just_these_as_passed():
    page = (Path(__file__).parents[2] / "docs" / "probes.md").read_text("utf-8")
    assert re.findall(r"\(\.\./maps/probes/(.+?)\)", page) == [path.name for path in PROBES]
    assert f"passes {len(PROBES)} of 37" in page
