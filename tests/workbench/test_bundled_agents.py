"""The scenario tests that ship with the rules."""

import pytest

from sorts.files import RULES
from sorts.workbench.scenarios.files import SUFFIX, find_tests
from sorts.workbench.scenarios.runner import run_test

FILES = find_tests(str(RULES))


def name(path):
    return f"{path.parents[1].name}-{path.name.removesuffix(SUFFIX)}"


@pytest.mark.parametrize("path", FILES, ids=name)
def test_a_bundled_agent_passes_its_scenario(path):
    verdict = run_test(path)
    assert verdict.passed, verdict.error or verdict.failures
