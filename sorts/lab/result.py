"""How a game went."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class PlayerResult:
    name: str
    score: int
    decisions: int = 0
    commands: int = 0  # accepted orders to groups
    refused: int = 0
    refusals: dict[str, int] = field(default_factory=dict)  # by reason
    stuck: float = 0.0  # the share of its units' walking time spent stuck
    faults: list[str] = field(default_factory=list)  # limits that its rules met
    attended: float = 0.0  # groups on its input link, on an average tick


@dataclass(frozen=True)
class Seconds:
    """Perception, rules and execution are the first player's. A bot's time is all execution."""

    total: float
    game: float
    perception: float
    rules: float  # with its link traffic
    execution: float
    others: float  # the other players


@dataclass(frozen=True)
class Forfeit:
    """Why a game of a match was cut short. Such a game has no ticks, scores or digest."""

    player: int  # 0 the agent, 1 the opponent
    reason: str
    hung: bool = False


@dataclass(frozen=True)
class Result:
    game: str
    seed: int
    seat: int  # the team that the first of `players` played for
    ticks: int
    winner: int | None  # 0 the agent, 1 the opponent
    digest: str
    bound: int | None  # mining only: what no player could exceed on this map
    players: list[PlayerResult]  # the agent first
    seconds: Seconds
    forfeit: Forfeit | None = None
    stopped: bool = False  # by `ticks`, while still open: `winner` is then only who was ahead
    seen: dict[str, Any] | None = None  # what the agent saw of its opponent, if it is learning

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
