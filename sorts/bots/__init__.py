"""Scripted reference opponents. They get the same views and primitive actions as any player."""

from sorts.bots.idle import Idle
from sorts.bots.mining import Nearest, Spread
from sorts.model.player import PlayerFactory

BOTS: dict[str, PlayerFactory] = {"idle": Idle, "nearest": Nearest, "spread": Spread}
