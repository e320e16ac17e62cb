"""A test's placed objects: where a seed puts them, what they are called, and when they appear."""

import math
from dataclasses import dataclass
from random import Random
from typing import Final

from sorts.errors import UserError
from sorts.games.orts import Scenario, Simulator
from sorts.games.orts.layout import Layout
from sorts.games.orts.scenario import Placement
from sorts.lab.games import AnyScenario, World
from sorts.workbench.scenarios.files import Cue

_TRIES: Final = 50


@dataclass(frozen=True)
class Stage:
    scenario: AnyScenario
    entries: list[tuple[Placement, Cue]]  # the test's own and its map's; none on a grid

    @classmethod
    def set(cls, scenario: AnyScenario, cues: list[Cue], jitter: float, seed: int) -> "Stage":
        """`cues` go with the last of the scenario's objects. A draw in which things overlap is made again."""
        if not isinstance(scenario, Scenario):
            return cls(scenario, [])
        cues = [Cue(jitter=0)] * (len(scenario.objects) - len(cues)) + cues
        reaches = [jitter if cue.jitter is None else cue.jitter for cue in cues]
        random = Random(f"jitter {seed}")
        for tries_left in reversed(range(_TRIES)):
            moved = [_moved(*pair, scenario, random) for pair in zip(scenario.objects, reaches, strict=True)]
            entries = list(zip(moved, cues, strict=True))
            first = scenario.model_copy(update={"objects": tuple(it for it, cue in entries if not cue.tick)})
            try:
                if any(reaches):
                    Layout(first, seed)
                break
            except UserError:
                if not tries_left:
                    raise
        return cls(first, entries)

    def first_tags(self) -> dict[int, str]:
        """By world id. Listed objects get the first ids, in their order."""
        tags = [cue.tag for placed, cue in self.entries if not cue.tick for _ in range(placed.count)]
        return {id: tag for id, tag in enumerate(tags) if tag}

    def bring_on(self, world: World, tags: dict[int, str]) -> None:
        for placed, cue in self.entries:
            if cue.tick == world.tick and isinstance(world, Simulator):
                tags.update(dict.fromkeys(world.place(placed), cue.tag))


def _moved(placed: Placement, reach: float, scenario: Scenario, random: Random) -> Placement:
    far, angle = reach * math.sqrt(random.random()), math.tau * random.random()
    offsets = round(far * math.cos(angle)), round(far * math.sin(angle))
    at = (
        min(max(old + offset, 0), tiles * scenario.tile)
        for old, offset, tiles in zip(placed.at, offsets, scenario.tiles, strict=True)
    )
    return placed.model_copy(update={"at": tuple(at)})
