"""One small game that the tests of replays and of the viewer share."""

from pathlib import Path

import sorts

DATA = Path(__file__).with_name("data")
MAP, RULES, SAMPLE = DATA / "skirmish.toml", DATA / "questions.soar", DATA / "version-1.sorts"
SETTINGS = {"grouping-radius": 64, "attended-groups": 3}


def record(path, agent=RULES, ticks=12, settings=SETTINGS, **options):
    return sorts.play(
        "tanks", agent, "bot:idle", 1, map=MAP, ticks=ticks, settings=settings, replay=path, **options
    )
