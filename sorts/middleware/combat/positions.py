"""Where each fighter steps next: onto the firing arc when loaded, and out of reach while it reloads."""

import math
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.middleware.combat.aim import worth
from sorts.middleware.combat.fighters import FOES, FRIENDS, Ints, favour, mean_hit, neighbours
from sorts.middleware.combat.front import outranges, price_of_shot, survey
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


def new_scores() -> Floats:
    return np.zeros((3, _BEARINGS + 1))


@kernel
def _pick_quarry(
    objects: Table, types: Table, unit: Record, fighter: Record, tactic: Record, foes: Ints, marks: Table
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
        tether = fighter["leash"]
        if tether and gap_at(fighter["anchor_x"], fighter["anchor_y"], 0.0, foe) > tether + own["range"]:
            continue
        steps = max(gap(unit, foe) - own["range"], 0.0) / own["speed"]
        if steps > CONTACT_STEPS + max(kind["range"] - own["range"], 0.0) / own["speed"]:
            continue
        hit, mark = mean_hit(own, kind), marks[other]
        shots = min(mark["hp_left"] / hit, 8.0) if mark["hp_left"] > 0 else tactic["overkill"]
        cost = steps + tactic["focus"] * shots - tactic["pile"] * min(mark["support"] / hit, 6.0)
        cost -= 6 * math.log(worth(fighter, foe, kind)) + fighter["detour"] * favour(fighter, foe)
        if cost < best_cost:
            best, best_cost = other, cost
    return best


@kernel
def _score_danger(
    objects: Table,
    types: Table,
    row: int,
    tactic: Record,
    fear: float,
    foes: Ints,
    marks: Table,
    scores: Floats,
) -> bool:
    """Mark down the steps that lead into enemies' range. Returns whether any does."""
    unit = objects[row]
    own = types[unit["type"]]
    step, threatened = own["speed"], False
    for n in range(_BEARINGS + 1):
        scores[1, n] = scores[2, n] = 0.0
    for other in foes:
        foe = objects[other]
        kind = types[foe["type"]]
        avoidable = not outranges(kind, own)
        weight = fear * (1.0 if avoidable else tactic["fear_outranged"])
        if not kind["armed"] or weight <= 0:
            continue
        margin = tactic["margin"] if marks[row]["wait"] > tactic["horizon"] else tactic["margin_loaded"]
        edge = kind["range"] + margin * kind["speed"] - tactic["lull"] * step * marks[other]["wait"]
        if kind["soldier"] and avoidable and marks[row]["wait"] > 0:
            edge = max(edge, own["range"] - tactic["keep"] * step)  # a longer range is worth keeping
        x, y = unit["x"] - tactic["lead"] * foe["vx"], unit["y"] - tactic["lead"] * foe["vy"]
        inside = (edge - gap_at(x, y, unit["radius"], foe)) / step
        if inside < -1:
            continue
        threatened = True
        dx, dy = foe["x"] - x, foe["y"] - y
        apart = math.sqrt(dx * dx + dy * dy) + 1e-9
        dx, dy = dx / apart, dy / apart
        for n in range(_BEARINGS + 1):
            danger = weight * max(inside + _COS[n] * dx + _SIN[n] * dy, 0.0)
            scores[1, n] = max(scores[1, n], danger)
            scores[2, n] += min(danger, tactic["depth_feared"] * weight)
    for n in range(_BEARINGS + 1):
        scores[0, n] -= scores[1, n] + tactic["fear_crowd"] * scores[2, n]
    return threatened


@kernel
def _score_quarry(
    unit: Record,
    own: Record,
    wait: float,
    tactic: Record,
    quarry: Record,
    crowded: bool,
    bold: bool,
    scores: Floats,
) -> None:
    """Mark up the steps that have it in range, of where it is heading, by the time the weapon is ready."""
    step = own["speed"]
    # Round a building the first to come move in, to leave room for the rest.
    depth = own["range"] / 4 if crowded else min(tactic["depth"] * step, own["range"] / 2)
    wanted = own["range"] - depth + (0.0 if crowded else tactic["slack"] * wait * step)
    for n in range(_BEARINGS + 1):
        x, y = unit["x"] + _COS[n] * step - quarry["vx"], unit["y"] + _SIN[n] * step - quarry["vy"]
        apart = gap_at(x, y, unit["radius"], quarry)
        scores[0, n] -= max(apart - wanted, 0.0) / step
        if bold and wait == 0 and apart <= own["range"]:
            scores[0, n] += tactic["shot"]


@kernel
def _score_room(
    objects: Table, row: int, step: float, tactic: Record, friends: Ints, space: Space, scores: Floats
) -> None:
    """Mark down the steps that run into cliffs or crowd friends."""
    unit = objects[row]
    spacing = tactic["spacing"] * unit["radius"]
    for other in friends:
        for n in range(_BEARINGS + 1):
            apart = gap_at(
                unit["x"] + _COS[n] * step, unit["y"] + _SIN[n] * step, unit["radius"], objects[other]
            )
            scores[0, n] -= tactic["elbow"] * max(spacing - apart, 0.0) / step + (apart < 0) * 0.5
    room = unit["radius"] + tactic["berth"] * step
    walled = clearance_at(space.clearance, space.cell, unit["x"], unit["y"]) < room + 2 * step
    for n in range(_BEARINGS + 1):
        scores[0, n] -= 0.02 * (n < _BEARINGS)  # stand still unless moving helps
        if walled:
            free = clearance_at(
                space.clearance, space.cell, unit["x"] + _COS[n] * step, unit["y"] + _SIN[n] * step
            )
            scores[0, n] -= (
                100.0 * (free < unit["radius"] and n < _BEARINGS) + 0.2 * max(room - free, 0.0) / step
            )


@kernel
def _off_post(unit: Record, fighter: Record, quarry: Record) -> tuple[float, float]:
    """The part of the way to its post that runs along the arc. The rest goes stale as the enemy moves."""
    ux, uy = quarry["x"] - unit["x"], quarry["y"] - unit["y"]
    across = ((fighter["post_y"] - unit["y"]) * ux - (fighter["post_x"] - unit["x"]) * uy) / (
        ux * ux + uy * uy + 1e-9
    )
    return -uy * across * fighter["posted"], ux * across * fighter["posted"]


@kernel
def _way_is_clear(unit: Record, own: Record, quarry: Record, space: Space) -> bool:
    """Whether it can drive straight to within range."""
    dx, dy = quarry["x"] - unit["x"], quarry["y"] - unit["y"]
    share = (gap(unit, quarry) - max(own["range"], 2 * own["speed"])) / math.sqrt(dx * dx + dy * dy)
    x, y = unit["x"] + dx * share, unit["y"] + dy * share
    return share <= 0 or is_clear(space.clearance, space.cell, unit["x"], unit["y"], x, y, unit["radius"] - 1)


@kernel
def _take_best_step(
    objects: Table, row: int, step: float, strides: float, scores: Floats, space: Space, action: Record
) -> None:
    unit, best = objects[row], _BEARINGS
    for n in range(_BEARINGS):
        if scores[0, n] > scores[0, best]:
            best = n
    x, y = steer(objects, row, _COS[best] * step, _SIN[best] * step, step, space)
    action["x"] = unit["x"] + strides * (x - unit["x"])
    action["y"] = unit["y"] + strides * (y - unit["y"])
    action["kind"] = STOP if best == _BEARINGS else MOVE


@kernel
def position(
    objects: Table,
    types: Table,
    fighters: Table,
    tactics: Table,
    actions: Table,
    space: Space,
    standoff: int,
    scores: Floats,
    bulk: float,
    cells: Ints,
    work: Ints,
    marks: Table,
) -> int:
    """Steer the fighters in contact; the rest keep to their paths. `standoff` is the ticks since the last shot.

    Lists in `work[2]` the ids whose `contact` has changed, and returns how many.
    """
    following, found, changed, count = work[0], work[1], work[2], 0
    longest = survey(objects, types, fighters, tactics, bulk, cells, work, marks)
    for turn in range(2):  # those that are backing off book their steps first
        for row in range(len(objects)):
            unit, wait = objects[row], marks[row]["wait"]
            if unit["side"] != OWN or unit["activity"] == AWAY or (wait > 2) != (turn == 0):
                continue
            fighter, own = fighters[unit["id"]], types[unit["type"]]
            if not fighter["enlisted"] or actions[row]["kind"] not in (NOTHING, STOP):
                continue
            tactic, step = tactics[fighter["tactic"]], own["speed"]
            reach = longest + CONTACT_STEPS * step
            foes = found[: neighbours(objects, row, FOES, reach, bulk, cells, following, found)]
            quarry, bold = _pick_quarry(objects, types, unit, fighter, tactic, foes, marks), False
            if quarry != NOBODY and wait <= tactic["horizon"]:
                price = price_of_shot(objects, types, row, quarry, tactic, fighter["spare"], foes, marks)
                bold = price <= tactic["nerve"] + tactic["impatience"] * standoff
            fear = tactic["fear_bold"] if bold else tactic["fear"]
            for n in range(_BEARINGS + 1):
                scores[0, n] = 0.0
            threatened = _score_danger(objects, types, row, tactic, fear, foes, marks, scores)
            contact = threatened or quarry != NOBODY
            if contact != fighter["contact"]:
                fighter["contact"], changed[count] = contact, unit["id"]
                count += 1
            dx, dy, fighter["steered"] = 0.0, 0.0, False
            if quarry != NOBODY:
                dx, dy = _off_post(unit, fighter, objects[quarry])
            astray = math.sqrt(dx * dx + dy * dy) / step
            if astray > tactic["astray"] and not threatened and gap(unit, objects[quarry]) > own["range"]:
                continue
            pull = tactic["fan"] / (step * max(astray, tactic["ease"]))
            for n in range(_BEARINGS):
                scores[0, n] += pull * (_COS[n] * dx + _SIN[n] * dy)
            if quarry != NOBODY and _way_is_clear(unit, own, objects[quarry], space):
                kind = types[objects[quarry]["type"]]
                _score_quarry(unit, own, wait, tactic, objects[quarry], kind["building"], bold, scores)
                if bold:
                    marks[quarry]["hp_left"] -= mean_hit(own, kind)
            elif not threatened or bold:
                continue
            reach = tactic["spacing"] * unit["radius"] + step
            friends = found[: neighbours(objects, row, FRIENDS, reach, bulk, cells, following, found)]
            _score_room(objects, row, step, tactic, friends, space, scores)
            # A shot takes the place of a step, but does not end a move: one that is running keeps running.
            running = wait == 0 and quarry != NOBODY and gap(unit, objects[quarry]) < own["range"] - step
            _take_best_step(objects, row, step, 2.0 if running else 1.0, scores, space, actions[row])
            fighter["steered"] = True
    return count
