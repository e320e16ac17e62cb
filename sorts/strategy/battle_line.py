"""A fight played out along one line, between cohorts: units of a type that stand and are hurt alike."""

import math
from typing import Final

import numpy as np

from sorts.model.kernel import Record, Table, kernel

COHORT = np.dtype(
    [
        (name, "f8")
        for name in (
            "side",  # 0 or 1
            "wanted",  # 1 if the fight goes on while it lives, and 0 if it only comes to help
            "count",
            "hp",  # of each
            "start",  # how far from the middle of the line it stands
            "armor",
            "radius",
            "speed",
            "range",
            "damage",  # of a shot, before armor
            "cooldown",
            "heal",  # hit points a tick
            "cost",
            "left",  # from here on, the state of a fight. What is left of `count`, with the wounded as parts
            "killed",  # by this step's shots
            "place",
            "reload",
            "room",  # how much farther it can back off
        )
    ]
)

# How fights go, beyond what the rules of a game say. `python -m benchmarks.battles --fit` finds these.
_CONDUCT = {
    "edge": 1.38,  # what the first side's aim and timing are worth, as a factor on its damage
    "room": 400.0,  # how far, in points, a unit can back away from shorter weapons
    "opening": 106.0,  # the points beyond the longest range from which each type comes on at its own pace
    "waste": 0.1,  # shots lost on each kill
    "scatter": 0.06,  # the share of the damage that wounds and kills nobody, early in a fight
    "frontage": 0.89,  # how many can fire at once, for each of their widths in their reach
    "depth": 1.1,  # how much of its distance behind the front a unit has to make up
    "certainty": 7.4,  # the log odds of winning, for each unit of the log of the odds in numbers
}
CONDUCT: Table = np.array([tuple(_CONDUCT.values())], np.dtype([(name, "f8") for name in _CONDUCT]))

_STEPS: Final = 400
_DEAD: Final = 0.02  # of a unit
_ALERT: Final = 24.0  # points beyond its range at which a helper is already in the fight


@kernel
def _standing(cohort: Record, scale: float, scatter: float) -> float:
    """How many still fire. The wounded do so as well as the whole."""
    count, left = cohort["count"] * (scale if cohort["side"] == 0 else 1.0), cohort["left"]
    return float(min(count, left + 0.5 + scatter * left * (1 - left / count)))


@kernel
def fight(cohorts: Table, conduct: Table, scale: float, step: float) -> float:
    """Play it with `scale` times as many on the first side, and return the ticks. `left` holds the result.

    Cohorts come in the order in which they are shot at.
    """
    how = conduct[0]
    for one in cohorts:
        one["left"] = one["count"] * (scale if one["side"] == 0 else 1.0)
        one["place"], one["room"], one["reload"], one["killed"] = one["start"], how["room"], 0.0, 0.0
    ticks = 0.0
    for turn in range(_STEPS):
        lapse = step * (1 + (turn / 40) ** 2)  # a long fight is followed less closely
        ours = theirs = False
        for one in cohorts:
            if one["left"] <= 0:
                continue
            nearest, danger = math.inf, -math.inf
            for other in cohorts:
                if other["side"] != one["side"] and other["left"] > 0:
                    gap = one["place"] + other["place"]
                    if other["damage"] > one["armor"] or other["wanted"] > 0:
                        nearest = min(nearest, gap)
                    if other["damage"] > 0 and other["speed"] > 0 and other["range"] < one["range"]:
                        danger = max(danger, one["range"] - gap)
            if one["wanted"] > 0 or nearest < one["range"] + _ALERT * (one["speed"] > 0):
                ours, theirs = ours or one["side"] == 0, theirs or one["side"] == 1
            mending = one["heal"] * lapse * _standing(one, scale, 0.0)
            for other in cohorts:
                if mending > 0 and other["side"] == one["side"] and other["speed"] > 0:
                    # Only the one that is under fire can be mended: the dead stay so.
                    whole = min(
                        math.ceil(other["left"]), other["count"] * (scale if one["side"] == 0 else 1.0)
                    )
                    mended = min(mending / other["hp"], whole - other["left"])
                    other["left"] += mended
                    mending -= mended * other["hp"]
            if one["damage"] <= 0:
                continue
            one["reload"] -= lapse
            if nearest > one["range"] + 1e-6:
                one["place"] -= min(one["speed"] * lapse, nearest - one["range"])
                nearest -= one["speed"] * lapse
            elif danger > 0:
                back = min(one["speed"] * lapse, one["room"], danger)
                one["place"] += back
                one["room"] -= back
            if nearest > one["range"] + 1e-6:
                one["reload"] = max(one["reload"], 0.0)
            elif one["reload"] <= 0:
                volleys = 1 + math.floor(-one["reload"] / one["cooldown"])
                one["reload"] += volleys * one["cooldown"]
                crowd = 0.0  # those that want a place on the same arc
                for other in cohorts:
                    if other["side"] == one["side"] and other["range"] == one["range"]:
                        crowd += other["left"] * (other["place"] < one["place"] + _ALERT)
                places = how["frontage"] * (one["range"] / one["radius"] + 2 * math.sqrt(crowd))
                shots = volleys * _standing(one, scale, how["scatter"]) / math.hypot(1.0, crowd / places)
                shots *= how["edge"] if one["side"] == 0 else 1.0
                for other in cohorts:
                    hit = one["damage"] - other["armor"]
                    reached = one["place"] + other["place"] <= one["range"] + _ALERT
                    if other["side"] != one["side"] and reached and hit > 0 and shots > 0:
                        needed = max(other["hp"] / hit + how["waste"], 1.0)
                        kills = min(shots / needed, other["left"] - other["killed"])
                        other["killed"] += kills
                        shots -= kills * needed
        if not (ours and theirs):
            break
        ticks += lapse
        for one in cohorts:
            one["left"] -= one["killed"]
            one["left"], one["killed"] = one["left"] if one["left"] > _DEAD else 0.0, 0.0
    return ticks
