"""Focused fire: which enemy each loaded weapon shoots on this tick."""

import math
from typing import Final

from sorts.middleware.combat.fighters import FOES, Ints, favour, mean_hit, neighbours
from sorts.middleware.schema.commands import PREFERENCES
from sorts.model.actions import ATTACK, MOVE, NOTHING, STOP
from sorts.model.geometry import gap
from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import IDLE, MOVING, NOBODY, OWN

WEAKEST: Final = PREFERENCES.index("weakest")
NEAREST: Final = PREFERENCES.index("nearest")
WORKERS: Final = PREFERENCES.index("workers")
TARGET: Final = PREFERENCES.index("target")

_SURE_KILL: Final = 4.0  # how much better a victim is that this tick's shots can finish
_FAVOURED: Final = 12.0  # and one that it is matched with, or concentrates on
_ROUNDS: Final = 4


@kernel
def worth(fighter: Record, victim: Record, kind: Record) -> float:
    """What killing an enemy is worth to this fighter. Even a building is worth a little."""
    value = kind["damage_rate"] * (1.0 if kind["soldier"] or victim["shooting"] else 0.2) + 0.001
    if fighter["prefer"] == WORKERS and kind["harvests"]:
        value *= 1000
    if fighter["prefer"] == TARGET and victim["id"] == fighter["target"]:
        value += 1000
    return float(value)


@kernel
def aim(
    objects: Table,
    types: Table,
    fighters: Table,
    actions: Table,
    tick: int,
    bulk: float,
    cells: Ints,
    work: Ints,
    marks: Table,
) -> int:
    """Shooters with the fewest choices pick first, so the rest can finish what those have begun.

    Returns how many fire.
    """
    following, found, choices = work[0], work[1], work[2]
    hp_left, firepower, shots = marks["hp_left"], marks["firepower"], 0
    for row in range(len(objects)):
        hp_left[row], firepower[row], choices[row] = objects[row]["hp"], 0.0, 0
    for turn in range(_ROUNDS + 1):
        for row in range(len(objects)):
            unit, action = objects[row], actions[row]
            weapon = types[unit["type"]]
            if turn == 0:
                if unit["side"] != OWN or unit["reload"] > 0 or not weapon["armed"]:
                    continue
                free = (unit["activity"] == IDLE) | (unit["activity"] == MOVING)
                if not free or not (
                    (action["kind"] == NOTHING) | (action["kind"] == MOVE) | (action["kind"] == STOP)
                ):
                    continue
            elif min(choices[row], _ROUNDS) != turn:
                continue
            count = neighbours(objects, row, FOES, weapon["range"], bulk, cells, following, found)
            seen = 0
            for other in found[:count]:
                found[seen] = other
                seen += other < len(actions)  # the rest only lurk
            count = seen
            if turn == 0:
                choices[row] = count
                for other in found[:count]:
                    firepower[other] += mean_hit(weapon, types[objects[other]["type"]])
                continue
            fighter = fighters[unit["id"]]
            best, best_score = NOBODY, -math.inf
            for other in found[:count]:
                victim = objects[other]
                kind = types[victim["type"]]
                hit = mean_hit(weapon, kind)
                if fighter["prefer"] == NEAREST:
                    score = -gap(unit, victim)
                elif fighter["prefer"] == WEAKEST:
                    score = -float(victim["hp"])
                elif hp_left[other] > 0:
                    score = worth(fighter, victim, kind) / max(hp_left[other], hit)
                    score *= _SURE_KILL if firepower[other] >= hp_left[other] else 1.0
                    score *= _FAVOURED ** favour(fighter, victim)
                else:
                    # Probably dead already, but a low roll may spare it.
                    score = hp_left[other] - 1 if hp_left[other] > -hit else -math.inf
                firepower[other] -= hit
                if score > best_score:
                    best, best_score = other, score
            if best != NOBODY:
                kind = types[objects[best]["type"]]
                hp_left[best] -= (mean_hit(weapon, kind) + max(weapon["min_damage"] - kind["armor"], 0)) / 2
                action["kind"], action["target"] = ATTACK, objects[best]["id"]
                fighter["last_fired"], shots = tick, shots + 1
    return shots
