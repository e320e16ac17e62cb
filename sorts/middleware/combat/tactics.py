"""The tactics that rules choose among, as weights on what a fighter minds when it picks its next step."""

import numpy as np

from sorts.middleware.schema.commands import TACTICS

# A step toward a firing position scores 1, and each weight is measured against that.
_KITE = {
    "distracted": 1.0,  # 1 if it takes on any armed enemy that comes near, and not only its target
    "shot": 1.0,  # for being in range when loaded
    "fear_loaded": 0.1,  # of a step into an enemy's range, while it could shoot back
    "fear_reloading": 2.0,  # the same, while it could not
    "fear_wounded": 1.0,  # added for a unit that is nearly dead
    "fear_outranged": 0.0,  # the share of all fear that remains toward an enemy that it cannot outrun or outrange
    "fear_crowd": 0.1,  # how much each enemy but the worst adds
    "margin": 3.0,  # enemy steps kept outside its range
    "lull": 0.3,  # how far into a reloading enemy's range it may go, in steps for each tick of that reload
    "slack": 0.7,  # how far it may stray while reloading, in steps for each tick
    "depth": 0.5,  # steps inside its own range that it aims for
    "focus": 1.0,  # steps that it will walk for a victim that needs one shot fewer
    "spacing": 1.5,  # the gap kept from friends, in radii
    "elbow": 0.4,  # of a step that narrows that gap
}
_STAND = _KITE | {"fear_loaded": 0.0, "fear_reloading": 0.0, "depth": 3.0, "spacing": 0.5}
_RUSH = _STAND | {"distracted": 0.0, "fear_wounded": 0.0}
_RAID = _KITE | {"distracted": 0.0, "fear_loaded": 2.0, "fear_outranged": 1.0, "margin": 5.0, "lull": 0.0}

_WEIGHTS = {"kite": _KITE, "stand": _STAND, "rush": _RUSH, "raid": _RAID}
TACTIC_TABLE = np.array(
    [tuple(_WEIGHTS[tactic].values()) for tactic in TACTICS], np.dtype([(name, "f8") for name in _KITE])
)
