"""The soak's own checks: they pass a sound game, and notice an unsound one."""

import pytest

from benchmarks import soak
from benchmarks.invariants import minerals
from sorts.lab.single import prepare
from sorts.middleware.group_percepts import GroupPercepts
from sorts.perception import Perception


def test_random_commands_break_nothing():
    with prepare("full", soak.RANDOM, soak.RANDOM, 4, ticks=300) as contest:
        soak.play(contest, must_act=False)
        first = contest.result().players[0]
    assert first.commands and len(first.refusals) > 3


@pytest.mark.parametrize(
    ("part", "method", "complaint"),
    [(Perception, "see", "in sight is wrong"), (GroupPercepts, "write", "input link is out of date")],
)
def test_stale_perception_is_noticed(monkeypatch, part, method, complaint):
    with prepare("mining") as contest:
        for _ in range(5):
            contest.step()
        monkeypatch.setattr(part, method, lambda *_: None)
        with pytest.raises(AssertionError, match=complaint):
            soak.step_checked(contest, minerals(contest.world))


def test_a_stall_is_noticed():
    with (
        prepare("mining", "bot:idle", ticks=1200) as contest,
        pytest.raises(AssertionError, match="nothing has moved"),
    ):
        soak.play(contest, must_act=True)
