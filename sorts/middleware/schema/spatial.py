"""The queries about fights and about the ground."""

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

MOST_IMAGINED = 10_000  # units in a make-up

SPATIAL_REASONS = {
    "too-weak": "Even the whole force would not win with those odds",
    "no-target": "No such enemy is known that can be reached",
    "no-choke": "The way passes no choke",
}


START = (
    integer("group", "Start from this own group"),
    *coordinates("from-", "Or from this point. With neither, from home"),
)
_GOAL = coordinates("", "The goal", required=True)

_FORCE = (
    Attribute("group", "integer", "An own group. With no `group` and no `make-up`, all soldiers", many=True),
    Attribute("count", "integer", "Only this many of them: those nearest the enemy", least=1),
    Attribute(
        "make-up", "symbol", "Imagined units, as counts and types: `5 tank 4 marine` in bars", many=True
    ),
    flag("all-soldiers", "Whether all own soldiers are in it, besides the rest", "no"),
    flag("allies", "Whether allied soldiers and armed buildings near the fight take part", "yes"),
    *coordinates("from-", "As if the force had gathered at this point"),
)
_FOE = (
    Attribute("target", "integer", "An enemy group. Soldiers near it come to its help", many=True),
    *coordinates("", "Or the enemy's soldiers and armed buildings near this point"),
    amount("radius", "How near", "points", 200),
    Attribute(
        "enemy-make-up",
        "symbol",
        "Or imagined enemies. With none of the three, all enemy soldiers that have been seen and not seen to die",
        many=True,
    ),
)
_ODDS = integer("odds", "100 is an even fight, and at 200 half the force would make it one. From 0 to 1000")
_ESTIMATE = (
    choice("winner", ("own", "enemy", "none"), "Who is left"),
    _ODDS,
    integer("chance", "Of winning", "percent"),
    integer("own-losses", "The cost of the own and allied units that die", "minerals"),
    integer("enemy-losses", "The same for the enemy", "minerals"),
    integer("own-left", "How many of the force live"),
    integer("enemy-left", "The same for the enemy"),
    integer("foes", "How many enemies were reckoned with"),
    integer("ticks", "How long it takes, with the walk there", "ticks"),
)
_ROUTE = (
    Attribute("route", "symbol", "The waypoints, as `x,y x,y ...`. An order's `route` takes it as it is"),
    *place("via", "The first of them"),
    integer("waypoints", "How many there are"),
    points("length", "Of the route"),
)

SPATIAL_COMMANDS = (
    CommandType(
        "simulate-attack",
        "query",
        "Estimate a fight from what is known. [Spatial reasoning](spatial.md) says how, and how well.",
        (*_FORCE, *_FOE),
        _ESTIMATE,
    ),
    CommandType(
        "find-force",
        "query",
        "Find how few of a force would win, taking those nearest the enemy. It fails with `too-weak`.",
        (*_FORCE, *_FOE, amount("margin", "The least `odds` that will do", default=120, most=1000)),
        (integer("needed", "How many. An order's `count` sends the nearest so many"), *_ESTIMATE),
    ),
    CommandType(
        "best-buy",
        "query",
        "Find the type of soldier that does most against an enemy for its cost. It fails with `no-target` if "
        "none is known, and with `unable` if nothing can be bought.",
        (
            *_FOE,
            amount("budget", "What is to be spent. Without it, what the enemy cost", "minerals"),
            flag("available", "Whether to weigh only the types that own buildings can make now", "no"),
            flag("all-soldiers", "Whether they fight beside the own soldiers that there are", "no"),
        ),
        (Attribute("buy", "unit-type", "The type"), integer("bought", "How many the budget buys"), _ODDS),
    ),
    CommandType(
        "find-route",
        "query",
        "Find the safest route. It fails with `no-path`.",
        (
            *START,
            *_GOAL,
            amount(
                "caution",
                "Tiles of detour that are worth one tile at a threat of 1. 0 is the shortest",
                "",
                1,
            ),
        ),
        (*_ROUTE, integer("threat", "The worst on the way")),
    ),
    CommandType(
        "find-approach",
        "query",
        "Find the staging point, outside the defenders' range, from which a target is least guarded. "
        "It fails with `no-path`.",
        (*START, integer("target", "An enemy group"), *coordinates("", "Or a point")),
        (
            *place("found", "The staging point"),
            *place("strike", "Where the attack from it first has the target in range"),
            integer("threat", "The worst between those two"),
            *_ROUTE,
            integer("route-threat", "The worst on the route, which leads to the staging point"),
        ),
    ),
    CommandType(
        "find-flank",
        "query",
        "Find a place beside an enemy group and outside its range. It fails with `no-path`.",
        (
            *START,
            Attribute("target", "integer", "The enemy group", required=True),
            choice("side", ("left", "right", "best"), "As seen from the start, facing the target", "best"),
        ),
        (
            *place("found", "The place"),
            choice("flank", ("left", "right"), "Which side it is on"),
            *_ROUTE,
            integer("threat", "The worst on the way"),
        ),
    ),
    CommandType(
        "find-target",
        "query",
        "Find the enemy with most value for its guard and distance, attended or not. It fails with `no-target`.",
        (
            *START,
            choice("kind", ("any", "worker", "building", "soldier"), "What to weigh", "any"),
            amount("most-threat", "Pass over whatever is better guarded than this"),
        ),
        (
            *place("found", "Where it is, or was last seen"),
            integer("value", "The cost of it, and of the others within 4 tiles", "minerals"),
            integer("threat", "At that place"),
            Attribute("found-type", "unit-type", "Its type"),
            integer("found-group", "Its group. Absent unless that is attended"),
        ),
    ),
    CommandType(
        "look-between",
        "query",
        "Say what lies on the shortest walk to a point. If there is none, it fails with `no-path`, and gives "
        "only `direct` and `cliffs`.",
        (*START, *_GOAL),
        (
            points("direct", "The straight distance"),
            integer("cliffs", "Separate stretches of cliff on the straight line"),
            points("length", "Of the walk"),
            integer("chokes", "How many it passes"),
            points("narrowest", "The least of their widths. Absent if there is none"),
            integer("enemy-strength", "That bears on any part of it"),
            integer("unexplored", "Its share that has never been seen", "percent"),
        ),
    ),
    CommandType(
        "find-choke",
        "query",
        "Find a choke on the shortest walk to a point, and where to hold it from. It fails with `no-choke` or "
        "`no-path`.",
        (
            *START,
            *_GOAL,
            choice("pick", ("first", "narrowest", "last"), "Which, if there are several", "first"),
            amount(
                "distance", "How far before its mouth to stand. Without it, by the group's range", "points"
            ),
        ),
        (
            *place("found", "Its middle"),
            points("width", "From wall to wall"),
            *place("hold", "The place on the near side"),
            integer("threat", "The worst from there to a little past the choke"),
            flag("seen", "Whether the ground a little past it is in sight now"),
        ),
    ),
    CommandType(
        "survey",
        "query",
        "Read the maps at a point.",
        coordinates("", "The point", required=True),
        (
            integer("threat", "The enemy `strength` that can fire there, with a share of what soon could"),
            integer("support", "The same for own and allied strength"),
            integer("influence", "Support less threat"),
            choice("ground", ("open", "cliff", "unknown"), "What the tile is known to be"),
            integer("region", "The number of its region, or the nearest. Finding a cliff can renumber them"),
            *place("region", "The region's most open place"),
            integer("exits", "How many chokes lead out of the region"),
            integer("explored", "The region's share that has been seen", "percent"),
        ),
    ),
)
