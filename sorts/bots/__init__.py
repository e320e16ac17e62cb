"""Scripted reference opponents. They get the same views and primitive actions as any player."""

from functools import partial
from importlib import import_module

from sorts.model.player import Player, PlayerFactory
from sorts.model.view import Setting

_HOMES = {
    "idle": "idle",
    "nearest": "mining",
    "spread": "mining",
    "charge": "tanks",
    "focus": "tanks",
    "kite": "tanks",
    "fields": "tanks",
    "turtle": "full",
    "rush": "full",
    "boom": "full",
}


def _seat(name: str, setting: Setting, seed: int) -> Player:
    """A bot's module is imported only when it plays."""
    factory: PlayerFactory = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name.title())
    return factory(setting, seed)


def made_for(game: str) -> list[str]:
    """The bots that were written for this game, though any may play another."""
    return [name for name, home in _HOMES.items() if home in (game, "idle")]


BOTS: dict[str, PlayerFactory] = {name: partial(_seat, name) for name in _HOMES}
