"""The tactics that rules choose among, as weights on what a fighter minds when it picks its next step."""

import numpy as np

from sorts.middleware.schema.commands import TACTICS

# A step toward a firing position scores 1, and each weight is measured against that. The odd figures
# come from a random search over small battles, with and without fog.
_KITE = {
    "distracted": 1.0,  # 1 if it takes on any armed enemy that comes near, and not only its target
    # Whom to close on
    "focus": 0.38,  # steps that it will walk for a victim that needs one shot fewer
    "pile": 1.1,  # and for one that one more friend can reach
    "overkill": 16.0,  # the shots that a victim counts as needing once enough are meant for it
    # Whether to go in
    "nerve": 0.83,  # the most fire that it will draw for each point of damage that it deals
    "impatience": 0.017,  # added to that for each tick of a standoff
    "horizon": 1.8,  # friends that can fire within this many ticks count as going in with it
    "cover": 0.24,  # steps outside an enemy's range that still count as covered
    "escape": 4.8,  # ticks that it allows for getting out again
    "unready": 0.24,  # the share of a shot that an enemy counts for if it cannot reload in that time
    "dread": 2.4,  # added to the price for a wounded unit that the shots would kill
    "lead": 3.3,  # ticks for which enemies are expected to keep their course
    # Where to stand
    "shot": 0.67,  # for being in range when it goes in
    "depth": 1.7,  # steps inside its own range that it aims for
    "slack": 1.4,  # how far it may stray while reloading, in steps for each tick
    "fear": 3.1,  # of a step into an enemy's range
    "fear_bold": 0.33,  # the same, while it goes in
    "fear_outranged": 0.0,  # the share of that which remains toward an enemy that it is no use to avoid
    "fear_crowd": 0.074,  # how much each enemy but the worst adds
    "depth_feared": 3.3,  # up to this many steps inside its range
    "margin": 1.4,  # enemy steps kept outside its range while reloading
    "margin_loaded": -1.0,  # and while waiting to go in
    "lull": 0.76,  # how far into a reloading enemy's range it may go, in steps for each tick of that reload
    "keep": 3.1,  # steps inside its own range at which it backs away from any soldier while reloading
    "spacing": 0.6,  # the gap kept from friends, in radii
    "elbow": 0.22,  # of a step that narrows that gap
    "alert": 33.0,  # steps beyond range at which an enemy soldier becomes part of the front
    "pitch": 2.6,  # between posts on the arc, in radii
    "standoff": 8.0,  # steps outside its range that the arc lies
    "fan": 1.1,  # for a step along the arc, toward its post
    "ease": 9.3,  # which fades within this many steps of it
    "astray": 18.0,  # farther off than this, it takes a path to its post
    "berth": 2.6,  # steps kept from cliffs
}
_LINE = _KITE | {"nerve": 0.62, "impatience": 0.008, "pitch": 2.15}
_STAND = _KITE | {"nerve": 1e9, "fear": 0.0, "fear_bold": 0.0, "depth": 3.0, "spacing": 0.5}
_RUSH = _STAND | {"distracted": 0.0}
_RAID = _KITE | {"distracted": 0.0, "nerve": 0.1, "impatience": 0.0, "fear_outranged": 1.0, "lull": 0.0}
_RAID |= {"margin": 5.0, "margin_loaded": 5.0}

_WEIGHTS = {"kite": _KITE, "stand": _STAND, "rush": _RUSH, "raid": _RAID, "line": _LINE}
TACTIC_TABLE = np.array(
    [tuple(_WEIGHTS[tactic].values()) for tactic in TACTICS], np.dtype([(name, "f8") for name in _KITE])
)
