"""The links of the original SORTS, as far as the checker knows them: names, but not values."""

from typing import Final

from sorts.workbench.check.shapes import ANYTHING, Memory, Shape

# Where the two versions differ, the 2006 spelling comes first.
_RENAMED: Final = {
    "group": "num_members dist_to_focus dist_to_query command_running command_success command_failure",
    "feature-maps": "moving_units friendly_workers",
}
_PERCEPTS: Final = {
    "group": "id owner enemy type x-pos y-pos x-min x-max y-min y-max health shooting taking-damage "
    "minerals speed sticky command",
    "feature-maps": "friendly enemy minerals",
    "game-info": "player-id num-players map-xdim map-ydim view-frame my-minerals mineral-buffer "
    "worker-count marine-count tank-count",
    "query-results": "query-name param0 param1",
    "vision-state": "center-x center-y focus-x focus-y view-width num-objects-visible grouping-radius "
    "owner-grouping",
}
_ONLY_2006: Final = {"group": "command_stuck", "feature-maps": "terrain air_units land_units"}
_ONLY_2008: Final = {"group": "heading active-mining"}
_COMMANDS: Final = (
    "command move move-mark attack mine build train stop free stick sever join look-location move-location "
    "look-feature move-feature view-width grouping-radius num-objects enable-owner-grouping "
    "disable-owner-grouping locate-building increase-mineral-buffer clear-mineral-buffer"
)

DIALECTS: Final = ("sorts2006", "sorts2008")


def original_memory(dialect: str) -> Memory:
    memory, early = Memory(), dialect == "sorts2006"
    for percept, common in _PERCEPTS.items():
        renamed = _RENAMED.get(percept, "")
        only = (_ONLY_2006 if early else _ONLY_2008).get(percept, "")
        names = f"{common} {only} {renamed if early else renamed.replace('_', '-')}".split()
        shape = (memory.input.hang("groups") if percept == "group" else memory.input).hang(percept)
        if percept == "feature-maps":
            for name in names:
                _allow(shape.hang(name), [f"sector{index}" for index in range(9)])
        else:
            _allow(shape, names)
    if early:
        memory.input.hang("map")
    for name in _COMMANDS.split():
        memory.commands[name] = memory.output.hang(name)
        _allow(memory.commands[name], ["status", "added-to-queue"])
    return memory


def _allow(shape: Shape, names: list[str]) -> None:
    shape.slots |= {name: {ANYTHING} for name in names}
