"""The commands that ask how a fight would go."""

import re
from collections import Counter
from typing import Final, NamedTuple

import numpy as np

from sorts.middleware.arguments import Arguments
from sorts.middleware.receipt import Receipt, RefusedError
from sorts.middleware.referents import enemy_members, optional_point, own_members, point
from sorts.middleware.schema.spatial import MOST_IMAGINED
from sorts.middleware.side import Side
from sorts.model.kernel import Table
from sorts.model.places import Point, distances, middle
from sorts.model.view import ALLY, AWAY, ENEMY, OWN, UNFINISHED
from sorts.perception.summary import RECENT
from sorts.strategy.battle import UNIT, Battle, Estimate, make_up, units

_EARSHOT: Final = 24  # tiles from a fight within which others come to it
_PART: Final = r"(\d{1,9})\s+([^\s,]+)[\s,]*"


class Foe(NamedTuple):
    units: Table
    helpers: Table
    place: Point | None  # None if they are taken as one body, wherever they are


def simulate_attack(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    foe = _foe(side, arguments)
    ours, placed = _force(side, arguments, foe)
    force = np.concatenate((_friends(side, arguments, foe), ours))
    _report(receipt, foe, _battle(side).simulate(force, foe.units, foe.helpers, not placed))


def find_force(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    foe = _foe(side, arguments)
    (ours, placed), friends = _force(side, arguments, foe), _friends(side, arguments, foe)
    force, odds = np.concatenate((friends, ours)), arguments["margin"] / 100
    found = _battle(side).smallest_force(force, foe.units, foe.helpers, not placed, odds)
    if found is None or not len(ours):
        receipt.settle("failed", "too-weak")
    else:
        receipt.results["needed"] = max(found[0] - len(friends), 1)
        _report(receipt, foe, found[1])


def best_buy(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    types, foe = side.setting.types, _foe(side, arguments)
    theirs = np.concatenate((foe.units, foe.helpers))
    known = side.perception.known
    standing = known["type"][(known["side"] == OWN) & (known["activity"] != UNFINISHED)]
    owned = [types[number] for number in np.unique(standing)]
    made = {name for maker in (owned if arguments["available"] == "yes" else types) for name in maker.makes}
    among = [
        kind
        for kind in types
        if kind.soldier
        and kind.name in made
        and (arguments["available"] == "no" or {*kind.needs} <= {have.name for have in owned})
    ]
    budget = arguments["budget"]
    if budget is None:
        # Enough for several of the dearest, so that the change left over does not decide it.
        budget = max([types.table["cost"][theirs["type"]].sum(), *(4 * kind.cost for kind in among)])
    ours = units(_soldiers(side)[: None if arguments["all-soldiers"] == "yes" else 0])
    if not len(theirs):
        receipt.settle("failed", "no-target")
    elif found := _battle(side).best_buy(ours, theirs, budget, (kind.name for kind in among)):
        receipt.results.update(buy=found[0], bought=found[1], odds=_percent(found[2]))
        receipt.settle("complete")
    else:
        receipt.settle("failed", "unable")


def _battle(side: Side) -> Battle:
    return Battle(side.setting.types, side.setting.grid)


def _healers(side: Side) -> Table:
    return np.array([kind.heal > 0 for kind in side.setting.types])


def _soldiers(side: Side) -> Table:
    known, table = side.perception.known, side.setting.types.table
    found: Table = known[(known["side"] == OWN) & (table["soldier"] | _healers(side))[known["type"]]]
    return found


def _force(side: Side, arguments: Arguments, foe: Foe) -> tuple[Table, bool]:
    """The force, nearest the enemy first, and whether its places are to count."""
    parts = [own_members(side, group) for group in arguments["group"]]
    if arguments["all-soldiers"] == "yes" or not (parts or arguments["make-up"]):
        parts.append(_soldiers(side))
    ids = np.unique(np.concatenate([np.zeros(0, np.int32), *(part["id"] for part in parts)]))
    real = side.perception.known[side.perception.known_rows[ids]]
    real = units(real[(real["activity"] != AWAY) & (real["activity"] != UNFINISHED)])
    if foe.place is not None:
        real = real[np.argsort(distances(real, foe.place), kind="stable")]
    real = real[: arguments["count"]]
    ours = np.concatenate((real, _imagined(side, arguments, "make-up")))
    if given := optional_point(side, arguments, "from-"):
        ours["x"], ours["y"] = given
    else:
        ours["x"][len(real) :], ours["y"][len(real) :] = middle(real) if len(real) else side.home or (0, 0)
    return ours, foe.place is not None


def _friends(side: Side, arguments: Arguments, foe: Foe) -> Table:
    """Allies near the fight, or with no place for it all their soldiers. Own armed buildings help too."""
    known, table = side.perception.known, side.setting.types.table
    allied = (known["side"] == ALLY) & (arguments["allies"] == "yes")
    if foe.place is None:
        return units(known[allied & table["soldier"][known["type"]]])
    kinds, apart = table[known["type"]], distances(known, foe.place)
    named = np.isin(side.perception.tracks["group"][known["id"]], arguments["group"])
    covers = (allied | (known["side"] == OWN)) & (kinds["speed"] == 0) & kinds["armed"] & ~named
    covers &= (known["activity"] != UNFINISHED) & (apart <= kinds["range"] + kinds["width"] / 2)
    return units(known[covers | (allied & kinds["soldier"] & (apart <= _EARSHOT * side.setting.tile))])


def _foe(side: Side, arguments: Arguments) -> Foe:
    given = [name for name in ("target", "x", "enemy-make-up") if arguments[name] not in (None, [])]
    if len(given) > 1:
        raise RefusedError("bad-parameter", given[1])
    known, tracks, table = side.perception.known, side.perception.tracks, side.setting.types.table
    nobody = np.zeros(0, UNIT)
    if given == ["enemy-make-up"]:
        return Foe(_imagined(side, arguments, "enemy-make-up"), nobody, None)
    if not given:
        return Foe(_all_seen(side), nobody, None)
    # A worker counts only while it is seen to fight.
    roused = tracks["last_fired"][known["id"]] >= side.hands.view.tick - RECENT
    fights = table["armed"][known["type"]] & (roused | ~table["harvests"][known["type"]])
    fights |= _healers(side)[known["type"]]
    fights &= (known["side"] == ENEMY) & (known["activity"] != UNFINISHED)
    if arguments["target"]:
        ids = np.concatenate([enemy_members(side, group)["id"] for group in arguments["target"]])
        chosen = np.isin(known["id"], ids)
        place = middle(known[chosen])
    else:
        place = point(side, arguments)
        chosen = fights & (distances(known, place) <= arguments["radius"])
    near = fights & ~chosen & (distances(known, place) <= _EARSHOT * side.setting.tile) & chosen.any()
    return Foe(units(known[chosen]), units(known[near]), place)


def _all_seen(side: Side) -> Table:
    """Those whose places are forgotten still have their strength, which gives back their hit points."""
    tracks, table = side.perception.tracks, side.setting.types.table
    seen = tracks[tracks["alive"] & (tracks["side"] == ENEMY) & table["soldier"][tracks["type"]]]
    found = np.zeros(len(seen), UNIT)
    found["type"] = seen["type"]
    found["hp"] = np.rint(seen["strength"] ** 2 / table["damage_rate"][seen["type"]])
    return found


def _imagined(side: Side, arguments: Arguments, parameter: str) -> Table:
    counts: Counter[str] = Counter()
    for text in (str(value).strip() for value in arguments[parameter]):
        if not re.fullmatch(f"(?:{_PART}(?<![^\\s,]))+", text + " "):
            raise RefusedError("bad-parameter", parameter)
        for count, name in re.findall(_PART, text):
            counts[name] += int(count)
    if counts.total() > MOST_IMAGINED or counts.keys() - side.setting.types.numbers.keys():
        raise RefusedError("bad-parameter", parameter)
    return make_up(side.setting.types, counts)


def _percent(estimate: Estimate) -> int:
    """Only a win shows as 100 or more."""
    odds = round(100 * estimate.odds)
    return max(odds, 100) if estimate.winner == "own" else min(odds, 99)


def _report(receipt: Receipt, foe: Foe, estimate: Estimate) -> None:
    receipt.results.update(
        {
            "winner": estimate.winner,
            "odds": _percent(estimate),
            "chance": round(100 * estimate.chance),
            "own-losses": estimate.own_losses,
            "enemy-losses": estimate.enemy_losses,
            "own-left": estimate.own_left,
            "enemy-left": estimate.enemy_left,
            "foes": len(foe.units) + len(foe.helpers),
            "ticks": estimate.ticks,
        }
    )
    receipt.settle("complete")
