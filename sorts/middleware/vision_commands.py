"""The command that moves the eyes."""

from sorts.middleware.arguments import Arguments
from sorts.middleware.receipt import Receipt, RefusedError
from sorts.middleware.referents import members
from sorts.middleware.side import Side
from sorts.model.places import Point, middle
from sorts.perception.vision import FEATURES


def look(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    vision, settings = side.vision, side.settings
    if (arguments["attended-groups"] or 0) > settings.attended_groups and not settings.pinned(
        "attended-groups"
    ):
        raise RefusedError("over-limit", "attended-groups")
    ignored = []

    def may_change(key: str, value: object) -> bool:
        if value is not None and settings.pinned(key):
            ignored.append(key)
        return value is not None and not settings.pinned(key)

    focus = _focus(side, arguments)
    if may_change("focus", focus) and focus is not None:
        vision.focus = focus
    if arguments["center"] == "yes":
        vision.center = vision.focus
    if may_change("view-width", arguments["view-width"] or arguments["view-height"]):
        width = arguments["view-width"] or vision.view_width
        vision.view_height = arguments["view-height"] or vision.view_height * width / vision.view_width
        vision.view_width = width
    if may_change("grouping-radius", arguments["grouping-radius"]):
        vision.grouping_radius = arguments["grouping-radius"]
    if may_change("owner-grouping", arguments["owner-grouping"]):
        vision.owner_grouping = arguments["owner-grouping"] == "yes"
    if may_change("attended-groups", arguments["attended-groups"]):
        vision.attended_groups = arguments["attended-groups"]
    if ignored:
        receipt.settle("complete", "pinned", ignored[0])
    else:
        receipt.settle("complete")


def _focus(side: Side, arguments: Arguments) -> Point | None:
    if arguments["x"] is not None:
        return min(max(arguments["x"], 0), side.setting.width), min(
            max(arguments["y"], 0), side.setting.height
        )
    if arguments["group"] is not None:
        return middle(members(side, arguments["group"]))
    if arguments["feature"] is None:
        if arguments["sector"] is not None:
            raise RefusedError("missing-parameter", "feature")
        return None
    feature, sector = FEATURES.index(arguments["feature"]), arguments["sector"]
    if sector is None:
        sector = int(side.perception.feature_members[feature].argmax())
    found = side.perception.find_feature(feature, sector)
    if found is None:
        raise RefusedError("no-such-feature", "feature")
    return found
