"""The scenario tests that ship with the rules."""

import pytest

from sorts.errors import MissingExtraError
from sorts.files import RULES
from sorts.games.microrts.install import installed
from sorts.workbench.scenarios.files import SUFFIX, find_tests, read_test
from sorts.workbench.scenarios.runner import run_test

FILES = find_tests(str(RULES))


def name(path):
    return f"{path.parents[1].name}-{path.name.removesuffix(SUFFIX)}"


@pytest.mark.parametrize("path", FILES, ids=name)
def test_a_bundled_agent_passes_its_scenario(path):
    if read_test(path).game == "microrts":
        try:
            installed()
        except MissingExtraError as error:
            pytest.skip(str(error))
    verdict = run_test(path)
    assert verdict.passed, verdict.error or verdict.failures
