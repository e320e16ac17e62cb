"""Where each fighter steps next: onto the firing arc when loaded, and out of reach while it reloads."""

import math
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.middleware.combat.aim import worth
from sorts.middleware.combat.fighters import FOES, FRIENDS, Ints, mean_hit, neighbours
from sorts.model.actions import MOVE, NOTHING, STOP
from sorts.model.geometry import gap, gap_at
from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import AWAY, NOBODY, OWN
from sorts.navigation.clearance import clearance_at, is_clear
from sorts.navigation.steering import Space, steer

Floats = NDArray[np.float64]

CONTACT_STEPS: Final = 16  # a fight begins this far outside the longer range
_BEARINGS: Final = 12
_COS: Final = np.append(np.cos(np.arange(_BEARINGS) * 2 * np.pi / _BEARINGS), 0)  # the last stands still
_SIN: Final = np.append(np.sin(np.arange(_BEARINGS) * 2 * np.pi / _BEARINGS), 0)


@kernel
def _pick_quarry(
    objects: Table, types: Table, unit: Record, fighter: Record, tactic: Record, foes: Ints, hp_left: Floats
) -> int:
    """The enemy to close on: near, nearly dead, and not yet spoken for. NOBODY if none calls for a fight."""
    own = types[unit["type"]]
    best, best_cost = NOBODY, math.inf
    for other in foes:
        foe = objects[other]
        kind = types[foe["type"]]
        wanted = foe["id"] == fighter["target"]
        hostile = kind["soldier"] or (kind["armed"] and foe["shooting"])
        if not wanted and not (tactic["distracted"] and (hostile or fighter["target"] == NOBODY)):
            continue
        steps = max(gap(unit, foe) - own["range"], 0.0) / own["speed"]
        if steps > CONTACT_STEPS + max(kind["range"] - own["range"], 0.0) / own["speed"]:
            continue
        shots = min(hp_left[other] / mean_hit(own, kind), 8.0) if hp_left[other] > 0 else 12.0
        cost = steps + tactic["focus"] * shots - 6 * math.log(worth(fighter, foe, kind))
        if cost < best_cost:
            best, best_cost = other, cost
    return best


@kernel
def _score_danger(
    objects: Table, types: Table, unit: Record, tactic: Record, fear: float, foes: Ints, scores: Floats
) -> bool:
    """Mark down the steps that lead into enemies' range. Returns whether any does."""
    own = types[unit["type"]]
    step, threatened = own["speed"], False
    for n in range(_BEARINGS + 1):
        scores[1, n] = scores[2, n] = 0.0
    for other in foes:
        foe = objects[other]
        kind = types[foe["type"]]
        if not kind["armed"]:
            continue
        avoidable = kind["range"] <= own["range"] and (kind["range"] < own["range"] or kind["speed"] <= step)
        weight = fear * (1.0 if avoidable else tactic["fear_outranged"])
        edge = kind["range"] + tactic["margin"] * kind["speed"] - tactic["lull"] * step * foe["reload"]
        if kind["soldier"] and avoidable and unit["reload"] > 0:
            edge = max(edge, own["range"] - 2 * step)  # a longer range is worth keeping
        if weight <= 0 or gap(unit, foe) > edge + step:
            continue
        threatened = True
        for n in range(_BEARINGS + 1):
            inside = edge - gap_at(
                unit["x"] + _COS[n] * step, unit["y"] + _SIN[n] * step, unit["radius"], foe
            )
            danger = weight * max(inside, 0.0) / step
            scores[1, n] = max(scores[1, n], danger)
            scores[2, n] += min(danger, 4 * weight)
    for n in range(_BEARINGS + 1):
        scores[0, n] -= scores[1, n] + tactic["fear_crowd"] * scores[2, n]
    return threatened


@kernel
def _score_quarry(
    unit: Record, own: Record, tactic: Record, quarry: Record, crowded: bool, scores: Floats
) -> None:
    """Mark up the steps that have it in range, of where it is heading, by the time the weapon is ready."""
    step, wait = own["speed"], max(unit["reload"] - 1, 0)
    # Round a building the first to come move in, to leave room for the rest.
    depth = own["range"] / 4 if crowded else min(tactic["depth"] * step, own["range"] / 2)
    wanted = own["range"] - depth + (0.0 if crowded else tactic["slack"] * wait * step)
    for n in range(_BEARINGS + 1):
        x, y = unit["x"] + _COS[n] * step - quarry["vx"], unit["y"] + _SIN[n] * step - quarry["vy"]
        apart = gap_at(x, y, unit["radius"], quarry)
        scores[0, n] -= max(apart - wanted, 0.0) / step
        if wait == 0 and apart <= own["range"]:
            scores[0, n] += tactic["shot"]


@kernel
def _score_room(
    objects: Table, unit: Record, step: float, tactic: Record, friends: Ints, space: Space, scores: Floats
) -> None:
    """Mark down the steps that run into cliffs or crowd friends."""
    spacing = tactic["spacing"] * unit["radius"]
    walled = clearance_at(space.clearance, space.cell, unit["x"], unit["y"]) < unit["radius"] + 2 * step
    for n in range(_BEARINGS + 1):
        x, y = unit["x"] + _COS[n] * step, unit["y"] + _SIN[n] * step
        if n < _BEARINGS:
            scores[0, n] -= 0.02  # stand still unless moving helps
            if walled and clearance_at(space.clearance, space.cell, x, y) < unit["radius"]:
                scores[0, n] -= 100.0
        for other in friends:
            apart = gap_at(x, y, unit["radius"], objects[other])
            scores[0, n] -= tactic["elbow"] * max(spacing - apart, 0.0) / step + (apart < 0) * 0.5


@kernel
def _way_is_clear(unit: Record, own: Record, quarry: Record, space: Space) -> bool:
    """Whether it can drive straight to within range."""
    dx, dy = quarry["x"] - unit["x"], quarry["y"] - unit["y"]
    share = (gap(unit, quarry) - max(own["range"], 2 * own["speed"])) / math.sqrt(dx * dx + dy * dy)
    x, y = unit["x"] + dx * share, unit["y"] + dy * share
    return share <= 0 or is_clear(space.clearance, space.cell, unit["x"], unit["y"], x, y, unit["radius"] - 1)


@kernel
def position(
    objects: Table,
    types: Table,
    fighters: Table,
    tactics: Table,
    actions: Table,
    space: Space,
    bulk: float,
    cells: Ints,
    work: Ints,
    tallies: Floats,
) -> int:
    """Steer the fighters in contact; the rest keep to their paths.

    Lists in `work[2]` the ids whose `contact` has changed, and returns how many.
    """
    following, found, changed = work[0], work[1], work[2]
    hp_left, scores = tallies[0], tallies[1:]
    longest, count = 0.0, 0
    for number in range(len(types)):
        longest = max(longest, types[number]["range"])
    for row in range(len(objects)):
        hp_left[row] = objects[row]["hp"]
    for turn in range(2):  # those that are backing off book their steps first
        for row in range(len(objects)):
            unit = objects[row]
            if unit["side"] != OWN or unit["activity"] == AWAY or (unit["reload"] > 2) != (turn == 0):
                continue
            fighter, own = fighters[unit["id"]], types[unit["type"]]
            if not fighter["enlisted"] or actions[row]["kind"] not in (NOTHING, STOP):
                continue
            tactic, step = tactics[fighter["tactic"]], own["speed"]
            reach = longest + CONTACT_STEPS * step
            foes = found[: neighbours(objects, row, FOES, reach, bulk, cells, following, found)]
            quarry = _pick_quarry(objects, types, unit, fighter, tactic, foes, hp_left)
            fear = tactic["fear_reloading"] if unit["reload"] > 2 else tactic["fear_loaded"]
            fear += fighter["spare"] * tactic["fear_wounded"] * (1 - unit["hp"] / max(own["hp"], 1)) ** 2
            for n in range(_BEARINGS + 1):
                scores[0, n] = 0.0
            threatened = _score_danger(objects, types, unit, tactic, fear, foes, scores)
            contact = threatened or quarry != NOBODY
            if contact != fighter["contact"]:
                fighter["contact"], changed[count] = contact, unit["id"]
                count += 1
            if quarry != NOBODY and _way_is_clear(unit, own, objects[quarry], space):
                kind = types[objects[quarry]["type"]]
                _score_quarry(unit, own, tactic, objects[quarry], kind["building"], scores)
                if turn == 1:
                    hp_left[quarry] -= mean_hit(own, kind)
            elif not threatened or fear < 1:
                continue
            reach = tactic["spacing"] * unit["radius"] + step
            friends = found[: neighbours(objects, row, FRIENDS, reach, bulk, cells, following, found)]
            _score_room(objects, unit, step, tactic, friends, space, scores)
            best = _BEARINGS
            for n in range(_BEARINGS):
                if scores[0, n] > scores[0, best]:
                    best = n
            action = actions[row]
            action["x"], action["y"] = steer(objects, row, _COS[best] * step, _SIN[best] * step, step, space)
            action["kind"] = STOP if best == _BEARINGS else MOVE
    return count
