"""Keep one input-link object for each attended group."""

from collections.abc import Iterable

from sorts.engine.interface import Engine


class GroupNodes:
    def __init__(self, engine: Engine, parent: int) -> None:
        self._engine = engine
        self._parent = parent
        self.nodes: dict[int, int] = {}  # by group id
        self._ids: list[int] = []

    def keep(self, ids: list[int]) -> Iterable[int]:
        """Add and remove objects until exactly these groups have one. Returns the ids that were removed."""
        if ids == self._ids:
            return ()
        self._ids, nodes = ids, self.nodes
        gone = sorted(nodes.keys() - ids)
        for group in gone:
            self._engine.remove(nodes.pop(group))
        for group in ids:
            if group not in nodes:
                nodes[group] = self._engine.add(self._parent, "group")
        return gone
