"""How the two versions of the original differ, and the words that they share."""

import re
from dataclasses import dataclass
from typing import Final, Literal

from sorts.engine.program import Program
from sorts.middleware.settings import Settings
from sorts.model.unit_types import UnitTypes

NO_LIMIT: Final = 1_000_000
BUILDINGS: Final = ("controlCenter", "barracks", "factory")  # by code
UNITS: Final = ("worker", "marine", "tank")

# Each feature map, and the features of ours that it adds up.
_MAPS: Final = {
    "friendly": ("friendly",),
    "enemy": ("enemy",),
    "minerals": ("mineral",),
    "moving-units": ("moving",),
    "friendly-workers": ("worker",),
}
_EARLY_MAPS: Final = {"terrain": (), "air-units": (), "land-units": ("enemy", "friendly")}
_RENAMED: Final = re.compile(r"num-members|command-.*|dist-to-.*|.*-units|friendly-workers")


@dataclass(frozen=True)
class Dialect:
    early: bool  # the competition version, from before the renaming of 2006
    attended_groups: int
    neutrals: Literal["all", "none"]

    def spell(self, name: str) -> str:
        return name.replace("-", "_") if self.early and _RENAMED.fullmatch(name) else name

    @property
    def feature_maps(self) -> dict[str, tuple[str, ...]]:
        maps = _MAPS | _EARLY_MAPS if self.early else _MAPS
        return {self.spell(name): features for name, features in maps.items()}

    def settings(self, given: Settings) -> Settings:
        """The original's defaults, under whatever the user has pinned."""
        defaults = {
            "grouping_radius": 0,
            "attended_groups": NO_LIMIT,  # what rules may ask for; vision starts with fewer
            "decisions_per_tick": 6,
            "commands_per_minute": NO_LIMIT,
            "viewfield_limits_attention": False,
            "ordered_stay_attended": True,
            "neutrals": self.neutrals,
            "memory_ticks": 0,
        }
        pinned = given.model_dump(exclude_unset=True)
        return Settings.model_construct(set(pinned), **(defaults | pinned))


DIALECTS: Final = {
    "sorts2006": Dialect(early=True, attended_groups=40, neutrals="none"),
    "sorts2008": Dialect(early=False, attended_groups=200, neutrals="all"),
}


def type_words(types: UnitTypes) -> list[str]:
    """Each type's name as the original spelled it, such as `controlCenter`."""
    return [re.sub(r"[-_](.)", lambda joint: joint[1].upper(), kind.name) for kind in types]


def supplement(program: Program, extra: Program) -> None:
    """Add rules and matching hints to an agent's own, which take precedence."""
    for name, rule in extra.rules.items():
        program.rules.setdefault(name, rule)
    for path, text in extra.sources.items():
        program.sources.setdefault(path, text)
    for attribute, count in extra.settings.multi_attributes.items():
        program.settings.multi_attributes.setdefault(attribute, count)
