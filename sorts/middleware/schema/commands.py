"""What rules may put on the output link, and the answers that they get."""

from dataclasses import replace

from sorts.middleware.schema.allies import ALLY_COMMANDS, HEAL
from sorts.middleware.schema.drill import CONDUCT, DUTIES, MARCHING, PROGRESS, QUEUING
from sorts.middleware.schema.economy import ECONOMY_COMMANDS
from sorts.middleware.schema.spatial import SPATIAL_COMMANDS, SPATIAL_REASONS, START
from sorts.middleware.schema.strategy import STRATEGY_COMMANDS
from sorts.middleware.schema.terms import (
    Attribute,
    CommandType,
    amount,
    choice,
    coordinates,
    flag,
    integer,
    place,
    points,
)
from sorts.perception.vision import FEATURES

STATUSES = {
    "refused": "It was not accepted, and changed nothing",
    "running": "Its units are at work",
    "complete": "It has done what it was asked",
    "failed": "It was accepted, and could not be finished",
    "cancelled": "All its units were stopped or given other orders",
}

REASONS = {
    "unknown-command": "No command has that name",
    "missing-parameter": "A required parameter is absent; `^parameter` names it",
    "bad-parameter": "A value has the wrong type, is out of range or is given twice; `^parameter` names it",
    "off-map": "The point is outside the map",
    "rate-limit": "Too many orders were given in the last 480 ticks",
    "group-gone": "No group has that id now",
    "unattended": "The group is neither attended nor an own held group",
    "not-own": "The group belongs to someone else",
    "bad-target": "The target is not an enemy, or for `mine` and `work` not a mineral group",
    "unable": "No member can do that",
    "busy": "Every member that could do that is unfinished, or away building",
    "too-few-minerals": "The cost was not there in time",
    "missing-building": "The type needs a building that the player lacks",
    "blocked-site": "Something stands on the site",
    "out-of-reach": "The builder could not touch the site",
    "no-site": "No free site was found",
    "no-path": "The goal cannot be reached",
    "stuck": "The units stopped getting closer",
    "no-progress": "The attackers neither fired nor got closer for 480 ticks",
    "target-lost": "The targets left sight, and were not where they were last seen",
    "destroyed": "Its units died, or what they were building was destroyed",
    "withdrawn": "All its units were wounded, and have reached their refuge",
    "no-minerals": "No patch is known",
    "no-depot": "There is nowhere to deliver",
    "no-such-feature": "No unattended group has that feature there",
    "no-ally": "The player has no ally, or none of that number",
    "pinned": "The user fixed that with `--set`. The rest of a `look` still takes effect",
    "over-limit": "More groups were asked for than may be attended",
    **SPATIAL_REASONS,
}

TACTICS = ("kite", "stand", "rush", "raid", "line")
PREFERENCES = ("threat", "weakest", "nearest", "workers", "target")

# What the middleware adds to every command.
ANSWER = (
    choice("status", tuple(STATUSES), "Set before the next decision, and updated until the command ends"),
    choice("reason", tuple(REASONS), "Why it was refused or failed"),
    Attribute("parameter", "symbol", "The parameter at fault"),
)


def _required(attribute: Attribute) -> Attribute:
    return replace(attribute, required=True)


_GROUP = _required(integer("group", "The id of the own group that acts"))
_X, _Y = coordinates("", "The point", required=True)
_ANY_X, _ANY_Y = coordinates("", "The point")
_COUNT = Attribute("count", "integer", "Only this many members go: those nearest the goal", least=1)
_ROLE = Attribute(
    "role", "symbol", "Any word. The group shows it as `^role` while it is held", default="none"
)
_TYPE = Attribute("type", "unit-type", "What to make", required=True)
_TOLERANCE = amount("tolerance", "How near counts as there", "points", 12)
_TOGETHER = flag("together", "Whether all keep the pace of the slowest", "no")
_FIGHT = (
    choice(
        "tactic",
        TACTICS,
        "`kite` fires from full range and backs off while reloading; `line` does so in closer order, and waits "
        "longer for a shot that pays; `stand` stays in range; "
        "`rush` turns aside for nothing but the target; `raid` also keeps out of soldiers' range",
        "kite",
    ),
    choice(
        "prefer",
        PREFERENCES,
        "What to shoot first, among what is in range. `threat` is damage over hit points. "
        "Only `nearest` and `weakest` can waste shots on what is sure to die",
        "threat",
    ),
    flag("spare-wounded", "Whether hurt units let healthy ones take the enemy's shots", "yes"),
    *CONDUCT,
)
_PAYMENT = (
    amount("from-reserve", "How much of the cost may come out of the reserve", "minerals", 0),
    amount("patience", "How long it may wait for the minerals for each thing that it makes", "ticks", 0),
)
_ACTING = (
    integer("acting", "The id of the group that carries it out, which is new if only some members went"),
    integer("members", "How many units that group has left"),
)
_PLACE = place("found", "The answer")

_LASTING = (
    CommandType(
        "move",
        "order",
        "Walk to a point. Soldiers fire at what they pass, but do not turn aside.",
        (_GROUP, _X, _Y, _TOLERANCE, *MARCHING, _TOGETHER, _COUNT, _ROLE),
        _ACTING,
    ),
    CommandType(
        "attack",
        "order",
        "Destroy the target groups' present members, following them as they move.",
        (
            _GROUP,
            Attribute("target", "integer", "The id of an enemy group", required=True, many=True),
            *_FIGHT,
            *MARCHING,
            _TOGETHER,
            _COUNT,
            _ROLE,
        ),
        _ACTING,
    ),
    CommandType(
        "attack-move",
        "order",
        "Walk to a point, and fight whatever is met on the way.",
        (_GROUP, _X, _Y, _TOLERANCE, *_FIGHT, *MARCHING, _TOGETHER, _COUNT, _ROLE),
        _ACTING,
    ),
    CommandType(
        "mine",
        "order",
        "Gather minerals until told otherwise. The mining coordinator picks the routes.",
        (_GROUP, integer("target", "The id of a mineral group to keep to"), _COUNT, _ROLE),
        _ACTING,
    ),
    CommandType(
        "build",
        "order",
        "The nearest worker of the group builds at a point. The cost is promised on acceptance.",
        (_GROUP, _TYPE, _X, _Y, *_PAYMENT, _ROLE),
        _ACTING,
    ),
    CommandType(
        "train",
        "order",
        "The group's buildings make units, one at a time each.",
        (
            _GROUP,
            _TYPE,
            Attribute("count", "integer", "How many in all", default=1, least=1),
            replace(
                _ANY_X, meaning="On a grid, they come out on the side nearest this, or else the map's middle"
            ),
            _ANY_Y,
            *_PAYMENT,
            _ROLE,
        ),
        _ACTING,
    ),
    CommandType(
        "queue",
        "order",
        "Add to the group's [list of orders](orders.md#lists-of-orders). Arrival advances the list, and the last "
        "order persists. The newest `queue` answers for the list, and the earlier ones are then `complete`.",
        (
            _GROUP,
            _required(choice("duty", DUTIES, "What it does on the way, and once there")),
            replace(_ANY_X, meaning="The place; otherwise the route's end, or wherever the group then is"),
            _ANY_Y,
            integer("target", "The id of an enemy group for `free`, or of a mineral group for `work`"),
            *QUEUING,
            *(_TOLERANCE, *_FIGHT, *MARCHING, _TOGETHER, _ROLE),
        ),
        (*_ACTING, *PROGRESS),
    ),
    HEAL,
)
LASTING_ORDERS = tuple(command.name for command in _LASTING)

_OTHERS = (
    CommandType("stop", "order", "End the group's order, and let it regroup.", (_GROUP,)),
    CommandType(
        "hold",
        "order",
        "Keep the group together through all its orders. It is `running` until the group is stopped, "
        "released, joined to another or destroyed.",
        (_GROUP, _ROLE),
        _ACTING,
    ),
    CommandType(
        "release",
        "order",
        "Let a held group regroup. Its members carry on with what they were doing, under no order.",
        (_GROUP,),
    ),
    CommandType(
        "split",
        "order",
        "Make some members a group of their own, with no order, and `hold` it.",
        (
            _GROUP,
            Attribute("count", "integer", "How many", required=True, least=1),
            replace(_ANY_X, meaning="Take those nearest this point, or else nearest the centre"),
            _ANY_Y,
            _ROLE,
        ),
        _ACTING,
    ),
    CommandType(
        "join",
        "order",
        "Add the group to another, and to its order. A group that is building or training cannot be joined.",
        (_GROUP, _required(integer("into", "The id of the own group that grows"))),
        _ACTING,
    ),
    CommandType(
        "look",
        "vision",
        "Change any parts of vision, before the next decision. The focus goes to a point, a group or a feature.",
        (
            replace(_ANY_X, meaning="Put the focus here, or at the nearest point of the map"),
            _ANY_Y,
            integer("group", "Put the focus on this attended or held group"),
            choice(
                "feature", tuple(FEATURES), "Jump to an unattended group with this feature; repeats cycle"
            ),
            Attribute(
                "sector",
                "integer",
                "Where to seek the feature; otherwise where it is commonest",
                least=0,
                most=8,
            ),
            flag("center", "Whether the viewfield moves to the new focus", "no"),
            amount("view-width", "The viewfield's width", "points", least=1),
            amount(
                "view-height",
                "The viewfield's height. Without it, a new width keeps the shape",
                "points",
                least=1,
            ),
            amount("grouping-radius", "0 shows individuals", "points"),
            flag("owner-grouping", "Whether to group by owner alone"),
            Attribute("attended-groups", "integer", "How many groups to attend", least=0),
        ),
    ),
    CommandType(
        "find-site",
        "query",
        "Find the free building site nearest a point. It keeps lanes open, and avoids sites already ordered.",
        (_TYPE, _X, _Y, amount("distance", "The least distance from the point", "points", 0)),
        _PLACE,
    ),
    CommandType(
        "find-unseen",
        "query",
        "Find the ground that has been out of sight longest, and of that the nearest to a point. "
        "It avoids places that own units are already heading for.",
        (
            _X,
            _Y,
            flag("unexplored", "Whether only ground that has never been seen will do", "no"),
            flag("safe", "Whether it must be under no threat, with a known walk to it that meets none", "no"),
        ),
        _PLACE,
    ),
    CommandType(
        "find-way",
        "query",
        "Measure the walk to a point, over known ground. It fails with `no-path` if the way is shut.",
        (_X, _Y, *START),
        (points("length", "The answer"),),
    ),
    CommandType(
        "reserve",
        "query",
        "Set minerals aside, so that only orders with `from-reserve` can spend them.",
        (_required(amount("amount", "The new total; 0 drops the reserve", "minerals")),),
    ),
)

COMMANDS = {
    command.name: command
    for command in (
        *_LASTING,
        *_OTHERS,
        *SPATIAL_COMMANDS,
        *ECONOMY_COMMANDS,
        *STRATEGY_COMMANDS,
        *ALLY_COMMANDS,
    )
}
