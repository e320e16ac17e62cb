"""Whether a group that a rule asks for existed, but was kept from it by attention or by grouping."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from sorts.engine.syntax import Condition, Negation, Rule, Variable, positives
from sorts.lab.replays.frame import Frame
from sorts.lab.replays.preview import preview
from sorts.lab.replays.records import Header, Vision
from sorts.lab.why.conditions import Matching
from sorts.lab.why.symbols import Bindings, Symbol, accepts
from sorts.middleware.schema.percepts import GROUP, GROUP_FIGURES, HEALTH_BANDS, KINDS, SIDES
from sorts.middleware.schema.terms import YES_NO
from sorts.model.view import ENEMY, NOBODY, OWN

Group = dict[str, Any]
_SHOWN = 3


class Oversight(NamedTuple):
    verdict: str  # unattended or merged
    lines: list[str]


def find_oversight(rule: Rule, matching: Matching, header: Header, frame: Frame) -> Oversight | None:
    failed, vision = matching.failed, frame.vision
    if failed is None or vision is None:
        return None
    groups = frame.rows("groups")
    for variable in _group_variables(rule, failed):
        wish = _Wish(rule, variable, matching.survivors[:50], header)
        fitting = [group for group in groups if wish.fits(group, frame)]
        if isinstance(failed, Condition) and failed.attribute.equals in ("nearest-foe", "foe-distance"):
            sides = {group["side"] == ENEMY for group in fitting if group["attended"]}
            foes = [group for group in groups if group["side"] <= ENEMY and (group["side"] != ENEMY) in sides]
            fitting = foes if sides and not any(group["attended"] for group in foes) else fitting
        if any(group["attended"] for group in fitting):
            continue
        if fitting:
            fitting.sort(key=lambda group: group["distance"])
            lines = [_unattended(group, groups, header, vision) for group in fitting[:_SHOWN]]
            return Oversight(
                "unattended", lines + [f"And {len(fitting) - _SHOWN} more."] * (len(fitting) > _SHOWN)
            )
        if merged := _merged(wish, header, frame, vision):
            return Oversight("merged", [merged])
    return None


def _group_variables(rule: Rule, failed: Condition | Negation) -> Iterator[Variable]:
    """Those that stand for a group, if the condition that failed is about one."""
    inner = failed.conditions[0] if isinstance(failed, Negation) else failed
    for condition in positives(rule.conditions):
        variable = condition.value.equals
        about = condition is failed or (isinstance(inner, Condition) and inner.id.equals == variable)
        if condition.attribute.equals == "group" and isinstance(variable, Variable) and about:
            yield variable


class _Wish:
    """What a rule asks of one group. Only percepts that a replay has for every group are compared."""

    def __init__(self, rule: Rule, variable: Variable, contexts: list[Bindings], header: Header) -> None:
        self._header = header
        self._tests = [(c, True) for c in positives(rule.conditions) if c.id.equals == variable]
        # Values that came from another candidate for this variable say nothing about this one.
        binders = {c.value.equals: c.id.equals for c in reversed(positives(rule.conditions))}
        self._contexts = [
            {name: value for name, value in context.items() if binders.get(name) != variable}
            for context in contexts
        ]
        for negation in rule.conditions:
            inner = negation.conditions if isinstance(negation, Negation) else ()
            if len(inner) == 1 and isinstance(inner[0], Condition) and inner[0].id.equals == variable:
                self._tests.append((inner[0], False))
        # No change of attention would help a rule that asks for an attribute which groups never have.
        self._sound = all(c.attribute.equals in GROUP.names for c, wanted in self._tests if wanted)

    def fits(self, group: Group, frame: Frame) -> bool:
        percepts = _percepts(group, self._header, frame)
        tests = [(c, wanted) for c, wanted in self._tests if c.attribute.equals in percepts]

        def holds(condition: Condition, context: Bindings) -> bool:
            value = percepts[str(condition.attribute.equals)]
            return value is not None and accepts(condition.value, value, context)

        return self._sound and any(
            all(holds(condition, context) == wanted for condition, wanted in tests)
            for context in self._contexts
        )


def _percepts(group: Group, header: Header, frame: Frame) -> dict[str, Symbol | None]:
    counts = [group[name] for name in ("workers", "soldiers", "buildings", "patches")]
    whole = counts.index(group["members"]) if group["members"] in counts else 4 + (group["type"] == NOBODY)
    order = frame.orders.get(group["id"])
    own = group["side"] == OWN
    flags = ("moving", "fighting", "under-attack", "remembered", "held")
    return {
        **{figure.name: group.get(figure.name.replace("-", "_")) for figure in GROUP_FIGURES},
        **{flag: YES_NO[group[flag.replace("-", "_")] > 0] for flag in flags},
        "type": _type_name(group, header),
        "side": SIDES[group["side"] % len(SIDES)],
        "kind": KINDS[whole],
        "health-band": HEALTH_BANDS[(group["health"] >= 35) + (group["health"] >= 70)],
        "order": (order.name if order else "none") if own else None,
        "role": (order.role if order else "none") if own else None,
    }


def _type_name(group: Group, header: Header) -> str:
    return "mixed" if group["type"] == NOBODY else header.types[group["type"]].name


def _title(group: Group, header: Header) -> str:
    side = SIDES[group["side"] % len(SIDES)]
    return f"{group['members']} {side} {_type_name(group, header)} at ({group['x']}, {group['y']})"


def _unattended(group: Group, groups: list[Group], header: Header, vision: Vision) -> str:
    def eligible(other: Group) -> bool:
        return other["sector"] != NOBODY or not vision.viewfield_limits_attention

    if eligible(group):
        place = 1 + sum(eligible(other) and other["distance"] < group["distance"] for other in groups)
        x, y = vision.focus
        cause = (
            f"it was number {max(place, vision.attended_groups + 1)} in distance from the focus at "
            f"({x:.0f}, {y:.0f}), and attended-groups was {vision.attended_groups}"
        )
    else:
        x, y = vision.center
        cause = (
            f"it was outside the viewfield, which was {vision.view_width:.0f} wide around ({x:.0f}, {y:.0f})"
        )
    return f"Group {group['id']}, {_title(group, header)}, was unattended: {cause}."


def _merged(wish: _Wish, header: Header, frame: Frame, vision: Vision) -> str | None:
    """Regroup more finely, until such a group appears."""
    groups = {group["id"]: group for group in frame.rows("groups")}
    radius = vision.grouping_radius
    for finer in dict.fromkeys([radius] * vision.owner_grouping + [radius // 2, radius // 4, 0]):
        other = preview(header, frame, replace(vision, grouping_radius=finer, owner_grouping=False))
        hosts = {
            part: whole
            for table in ("objects", "remembered")
            for part, whole in zip(other.column(table, "group"), frame.column(table, "group"), strict=True)
        }
        for part in other.rows("groups"):
            host = groups.get(hosts.get(part["id"], NOBODY))
            if host is None or host["members"] == part["members"]:
                continue
            # A replay does not have these for single objects.
            part |= {name: host[name] for name in ("id", "fighting", "under_attack")}
            if wish.fits(part, frame):
                by_owner = host["type"] == NOBODY
                cause = "owner-grouping" if by_owner else f"grouping-radius {radius:g}"
                return (
                    f"{_title(part, header)} would be such a group at radius {finer:g}{', by type' * by_owner}, "
                    f"but {cause} merged it into group {host['id']}, {_title(host, header)}."
                )
    return None
