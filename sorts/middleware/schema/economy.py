"""The percepts and commands for forecasts, expansion and base templates."""

from sorts.middleware.schema.terms import (
    Attribute,
    CommandType,
    Percept,
    amount,
    flag,
    integer,
    place,
    points,
)

_RATE = "minerals a minute"

ECONOMY = Percept(
    "economy",
    "The accounts. It is there once `forecast` has been sent. A minute has 480 ticks, and 999999 ticks is never.",
    (
        integer("income", "Measured over the last 240 ticks", _RATE),
        integer("outlay", "What all producers could spend, with those that are ordered or unfinished", _RATE),
        integer("demand", "The same, without those that have stood idle for 96 ticks", _RATE),
        integer("owed", "The cost of what is ordered and still waits for its minerals", "minerals"),
        integer("spare", "What will be left in a minute: `spendable` - `owed` + `income` - `demand`"),
        integer("miners", "How many workers are mining"),
        integer("room", "How many miners the bases can use"),
        integer("minerals", "Left in the bases' patches"),
        integer("lasts", "Until those are gone, at this income", "ticks"),
    ),
)

BUDGET = Percept(
    "budget",
    "One for each type that can be made, once `forecast` has been sent.",
    (
        Attribute("type", "unit-type", "The type's name"),
        integer("wait", "Until one is affordable, after what is owed, if nothing else is bought", "ticks"),
        integer("outlay", "What one producer spends on training it without a pause; 0 for a building", _RATE),
    ),
)

BASE = Percept(
    "base",
    "One for each own depot, once `forecast` has been sent. Patches and miners count for the nearest.",
    (
        integer("id", "It stays the same while the depot stands. It is no group's id"),
        points("x", "The depot's centre"),
        points("y", "The same, downward"),
        flag("finished", "Whether the depot is"),
        integer("patches", "How many are known within 10 tiles of its wall"),
        integer("minerals", "Left in those, as last seen"),
        integer("miners", "How many work here"),
        integer("room", "How many miners it can use before they get in each other's way"),
        integer("saturation", "`miners` over `room`; 999 at most", "percent"),
        integer("lasts", "Until its patches are empty, with these miners", "ticks"),
    ),
)

LAYOUT = Percept(
    "layout",
    "One for each base and each template whose `order` it has yet to fill, once `forecast` has been sent.",
    (
        Attribute("template", "symbol", "The template's name"),
        points("x", "The centre of the base's central building"),
        points("y", "The same, downward"),
        Attribute("next", "unit-type", "The first building of the order that is neither there nor ordered"),
        integer("missing", "How many are"),
    ),
)

ECONOMY_PERCEPTS = (ECONOMY, BUDGET, BASE, LAYOUT)


_Y = Attribute("y", "number", "The same, downward", "points")
_SITE = (
    *place("found", "The building's centre"),
    flag("explored", "Whether all its ground has been seen. If not, look there and ask again"),
)

ECONOMY_COMMANDS = (
    CommandType(
        "forecast",
        "query",
        "From now on, keep `^economy`, `^budget`, `^base` and `^layout` on the input link.",
        (Attribute("every", "integer", "Between updates; 0 takes them off", "ticks", default=16, least=0),),
    ),
    CommandType(
        "find-expansion",
        "query",
        "Find the best known mineral field that no depot serves, by minerals, walk and danger, and the place "
        "for its depot. It fails with `no-site`.",
        (
            Attribute("type", "unit-type", "The depot; otherwise the cheapest that can be built"),
            Attribute("x", "number", "Where the walk starts; otherwise at home", "points"),
            _Y,
            amount("least", "Pass over a field that is known to hold less", "minerals", 1),
            amount("keep-away", "Pass over a field this near an enemy building", "points", 0),
            amount("caution", "How much danger counts; 0 ignores it", "percent", 100),
        ),
        (
            *_SITE,
            *place("field", "The middle of the field"),
            integer("minerals", "Known to be in the field"),
            points("haul", "The mean distance from the depot's wall to the minerals"),
            integer("walk", "How long a worker takes to get there", "ticks"),
            integer("danger", "The strength of the known enemy soldiers and armed buildings within 20 tiles"),
        ),
    ),
    CommandType(
        "find-plot",
        "query",
        "Find where a base template puts a building. It walls nothing in, and blocks no mining. It fails with "
        "`no-site`, and on a grid is refused as `unable`.",
        (
            Attribute("type", "unit-type", "The building", required=True),
            Attribute("template", "symbol", "A template from a `#@base` file; otherwise near the centre"),
            Attribute(
                "x", "number", "Take the nearest base to this that has room; otherwise to home", "points"
            ),
            _Y,
            Attribute(
                "toward-x",
                "number",
                "Where the enemy will come from; otherwise its nearest known building, or else its "
                "nearest known soldier, or else the far side of the map",
                "points",
            ),
            Attribute("toward-y", "number", "The same, downward", "points"),
        ),
        _SITE,
    ),
)
