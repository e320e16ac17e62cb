"""The settings of a player's eyes, and the features that show outside attention."""

from dataclasses import dataclass
from typing import Final, Literal

FEATURES: Final = (
    "friendly",
    "enemy",
    "worker",
    "mineral",
    "moving",
    "low-health",
    "under-attack",
    "enemy-building",
    "enemy-soldier",
    "idle",
)
SECTORS: Final = 9  # three by three over the viewfield, by rows from the top left


@dataclass(slots=True)
class Vision:
    """Change any field at any time. It applies at the next `Perception.see` or `refresh`."""

    grouping_radius: float = 32  # 0 shows individuals
    owner_grouping: bool = False  # group without regard to type
    attended_groups: int = 40
    focus: tuple[float, float] = (512, 512)
    center: tuple[float, float] = (512, 512)  # of the viewfield
    view_width: float = 1024
    view_height: float = 1024
    viewfield_limits_attention: bool = True
    ordered_stay_attended: bool = False  # a held group, once attended, stays so beyond `attended_groups`
    neutrals: Literal["all", "minerals", "none"] = "all"  # which neutral objects form groups
    memory_ticks: int = 480  # how long a fogged mobile unit is remembered; 0 turns all memory off

    @classmethod
    def of_map(cls, width: float, height: float) -> "Vision":
        """The whole map in view, with the focus at its middle."""
        middle = (width / 2, height / 2)
        return cls(focus=middle, center=middle, view_width=width, view_height=height)
