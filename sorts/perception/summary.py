"""What a group looks like as a whole."""

import math
from typing import Final

import numpy as np

from sorts.model.kernel import Table, kernel
from sorts.model.view import AWAY, DIGGING, MOVING, NOBODY, TRAINING, UNFINISHED
from sorts.perception.proximity import Longs

RECENT: Final = 16  # ticks for which a shot or a hit still counts as a fight

GROUP = np.dtype(
    [
        ("damage_rate", "f8"),  # sum
        ("speed", "f8"),  # mean, on the last tick
        ("vx", "f8"),
        ("vy", "f8"),
        ("distance", "f8"),  # from (x, y) to the focus
        ("id", "i4"),
        ("type", "i4"),  # NOBODY if mixed
        ("owner", "i4"),
        ("side", "i4"),
        ("members", "i4"),
        ("x", "i4"),  # the mean of the centres
        ("y", "i4"),
        ("x_min", "i4"),  # the box around the hulls
        ("x_max", "i4"),
        ("y_min", "i4"),
        ("y_max", "i4"),
        ("spread", "i4"),  # from the mean to the farthest centre
        ("hp", "i4"),  # sum
        ("health", "i4"),  # mean percent of full
        ("range", "i4"),  # greatest
        ("strength", "i4"),  # sum of sqrt(hp * damage rate): the greater sum wins, by Lanchester's square law
        ("minerals", "i4"),  # carried, or left in patches
        ("moving", "i4"),  # from here to `patches`, counts of members
        ("shooting", "i4"),
        ("hit", "i4"),
        ("digging", "i4"),
        ("away", "i4"),
        ("training", "i4"),
        ("unfinished", "i4"),
        ("workers", "i4"),
        ("soldiers", "i4"),
        ("buildings", "i4"),
        ("mobile", "i4"),
        ("patches", "i4"),
        ("last_seen", "i4"),  # the latest tick on which a member was in sight
        ("sector", "i4"),  # of the viewfield, or NOBODY outside it
        ("features", "i4"),  # bit n is set if it has FEATURES[n]
        ("nearest_foe", "i4"),  # the id of the nearest attended opponent; NOBODY if none, or if unattended
        ("foe_distance", "i4"),  # between their boxes; -1 without a nearest foe
        ("fighting", "?"),  # a member fired or was hit recently
        ("under_attack", "?"),  # a member was hit recently
        ("held", "?"),
        ("remembered", "?"),
        ("attended", "?"),
    ],
    align=True,
)


@kernel
def summarize(known: Table, tracks: Table, types: Table, tick: int, groups: Table, work: Longs) -> None:
    """Fill `groups`, which starts as zeros, by slot. `attended` says whether a member was attended before."""
    first, following = work[0], work[1]
    for slot in range(len(groups)):
        first[slot] = NOBODY
    for row in range(len(known)):
        slot = tracks[known[row]["id"]]["slot"]
        if slot != NOBODY:
            following[row] = first[slot]
            first[slot] = row

    for slot in range(len(groups)):
        group, row = groups[slot], first[slot]
        member = known[row]
        track = tracks[member["id"]]
        group["id"], group["held"] = track["group"], track["held"]
        group["type"], group["owner"], group["side"] = member["type"], member["owner"], member["side"]
        x = y = health = strength = reach = 0.0
        left = top = math.inf
        right = bottom = -math.inf
        while row != NOBODY:
            member = known[row]
            track, kind, activity = tracks[member["id"]], types[member["type"]], member["activity"]
            if member["type"] != group["type"]:
                group["type"] = NOBODY
            x += member["x"]
            y += member["y"]
            across, down = member["half_width"] + member["radius"], member["half_height"] + member["radius"]
            left, right = min(left, member["x"] - across), max(right, member["x"] + across)
            top, bottom = min(top, member["y"] - down), max(bottom, member["y"] + down)
            health += member["hp"] / kind["hp"] if kind["hp"] > 0 else 1.0
            strength += track["strength"]
            reach = max(reach, kind["range"])
            speed = math.sqrt(member["vx"] * member["vx"] + member["vy"] * member["vy"])
            group["members"] += 1
            group["hp"] += member["hp"]
            group["minerals"] += member["minerals"]
            group["damage_rate"] += kind["damage_rate"]
            group["speed"] += speed
            group["vx"] += member["vx"]
            group["vy"] += member["vy"]
            group["moving"] += (speed > 0) | (activity == MOVING)
            group["shooting"] += member["shooting"]
            group["hit"] += member["hit"] > 0
            group["digging"] += activity == DIGGING
            group["away"] += activity == AWAY
            group["training"] += activity == TRAINING
            group["unfinished"] += activity == UNFINISHED
            group["workers"] += kind["harvests"]
            group["soldiers"] += kind["soldier"]
            group["buildings"] += kind["building"] & (not kind["resource"])
            group["mobile"] += kind["speed"] > 0
            group["patches"] += kind["resource"]
            group["last_seen"] = max(group["last_seen"], track["last_seen"])
            group["under_attack"] |= tick - track["last_hit"] < RECENT
            group["fighting"] |= tick - max(track["last_hit"], track["last_fired"]) < RECENT
            group["attended"] |= track["attended"]
            row = following[row]

        members = group["members"]
        x, y = x / members, y / members
        spread, row = 0.0, first[slot]
        while row != NOBODY:
            dx, dy = known[row]["x"] - x, known[row]["y"] - y
            spread = max(spread, dx * dx + dy * dy)
            row = following[row]
        group["x"], group["y"], group["spread"] = int(x + 0.5), int(y + 0.5), int(math.sqrt(spread) + 0.5)
        group["x_min"], group["x_max"] = math.floor(left), math.ceil(right)
        group["y_min"], group["y_max"] = math.floor(top), math.ceil(bottom)
        group["health"] = int(100 * health / members + 0.5)
        group["strength"], group["range"] = int(strength + 0.5), int(reach + 0.5)
        group["speed"] /= members
        group["vx"] /= members
        group["vy"] /= members
        group["remembered"] = group["last_seen"] < tick
        group["nearest_foe"] = group["foe_distance"] = NOBODY
