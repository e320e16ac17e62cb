"""The parameters for formations, routes and conduct in a fight, and for lists of orders."""

from sorts.middleware.schema.terms import Attribute, amount, choice, coordinates, flag, integer

DUTIES = ("patrol", "stand-ground", "free", "evade", "work")
MOST_WAYPOINTS = 256
MOST_STEPS = 256
PATROL_LEASH = 96


MARCHING = (
    Attribute(
        "formation",
        "symbol",
        "A [formation](orders.md#formations) that the rules have loaded, or `none`",
        default="none",
    ),
    Attribute("route", "symbol", "Points to pass first, as the spatial queries give them: `x,y x,y ...`"),
)
CONDUCT = (
    amount("leash", "How far from the anchor it will go to fight", "points", least=1),
    *coordinates("anchor-", "The leash's anchor; otherwise where the group is, between fights"),
    amount("withdraw-below", "Members with less health than this leave the fight", "percent", most=100),
    *coordinates("refuge-", "Where they go; otherwise behind the rest, until the fight is over"),
    flag("match-types", "Whether each type takes on the enemy type that it is best placed to kill", "no"),
    flag(
        "concentrate",
        "Whether like members all close on one enemy, if they outrange it and it outlasts three volleys",
        "no",
    ),
)
QUEUING = (
    Attribute(
        "step", "integer", "Its place in the list, where it replaces any other; otherwise the end", least=0
    ),
    amount("stay", "How long to stay after arriving. The last order stays for good", "ticks"),
    flag("loop", "Whether the first order follows the last. It holds until it is given again"),
    flag("clear", "Whether to drop the orders that are in the list", "no"),
    choice("then", DUTIES, "The duty for the rest of the way"),
    Attribute(
        "after",
        "number",
        "The share of the way at which `then` begins",
        "percent",
        default=50,
        least=0,
        most=100,
    ),
)
PROGRESS = (
    integer("now-step", "The step that the group is on"),
    choice("now-duty", DUTIES, "Its duty there"),
    flag("arrived", "Whether it has reached that step's place"),
    integer("laps", "How often it has begun the loop again, or come back from a patrol"),
)
