"""What a record of games comes to: how each opening has fared, and the attacks that recur."""

from collections import Counter
from dataclasses import dataclass
from statistics import median_high, median_low
from typing import Final

from sorts.strategy.knowledge import Attack, Experience, Record

RECALLED: Final = 30  # the latest games
_FADE: Final = 0.9  # a game's weight against the one after it, as opponents change
_HABIT_GAMES: Final = 6
_PRIOR_GAMES: Final = 0.5  # the counter table's weight against games really played


@dataclass(frozen=True)
class Lesson:
    games: int
    wins: int
    promise: int  # percent

    @classmethod
    def of(cls, record: Record, opening: str, expected: float, length: int) -> "Lesson":
        """`expected` is the percent of wins that the counter table foretells, and `length` a game's ticks."""
        weight, worth = _PRIOR_GAMES, _PRIOR_GAMES * expected / 100
        finished = [game for game in reversed(record) if game.result != "unfinished"]
        tried = [(age, game) for age, game in enumerate(finished) if game.played[:1] == (opening,)]
        for age, game in tried:
            weight += _FADE**age
            worth += _FADE**age * _worth(game, length)
        return cls(len(tried), sum(game.result == "win" for _, game in tried), round(100 * worth / weight))


def _worth(game: Experience, length: int) -> float:
    """Of two openings that lost, the one that held out longer came nearer."""
    return {"win": 1.0, "draw": 0.4, "loss": 0.25 * min(game.ticks / max(length, 1), 1)}[game.result]


def habits(record: Record) -> list[Attack]:
    """The usual first attack, second and so on: each that came in at least a third of the games that lasted."""
    latest = record[-_HABIT_GAMES:]
    found = []
    for wave in range(max((len(game.attacks) for game in latest), default=0)):
        attacks = [game.attacks[wave] for game in latest if wave < len(game.attacks)]
        tick = min(attack.tick for attack in attacks)  # to be early costs less than to be late
        if 3 * len(attacks) < sum(game.ticks >= tick for game in latest):
            break
        force = sum((Counter(attack.force) for attack in attacks), Counter[str]())
        found.append(
            Attack(
                tick=tick,
                ahead=median_high(attack.ahead for attack in attacks),
                aside=median_low(attack.aside for attack in attacks),
                force={kind: max(round(count / len(attacks)), 1) for kind, count in force.most_common()},
            )
        )
    return found
