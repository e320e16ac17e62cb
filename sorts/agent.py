"""The tick: game -> perception -> rules -> coordinators -> state machines -> game."""

from time import perf_counter

from sorts.engine.interface import Engine
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.link import Link
from sorts.model.kernel import Table
from sorts.model.view import View


class Agent:
    """A player whose strategy is rules."""

    def __init__(self, engine: Engine, dispatcher: Dispatcher, link: Link) -> None:
        self.engine = engine
        self.dispatcher = dispatcher
        self.side = dispatcher.side
        self.link = link
        self.seconds = dict.fromkeys(("perception", "rules", "execution"), 0.0)
        self._mark = 0.0

    def act(self, view: View) -> Table:
        side, link, spent = self.side, self.link, self._spent
        self._mark = perf_counter()
        side.feel(view)
        spent("execution")
        side.see(view)
        spent("perception")
        link.write()
        for _ in range(side.settings.decisions_per_tick):
            if commands := self.engine.decide():
                spent("rules")
                link.read(commands)
                spent("execution")
                link.write()
        spent("rules")
        actions = side.act()
        spent("execution")
        return actions

    def _spent(self, layer: str) -> None:
        """Book the time since the last call. It is only reported: no decision reads a clock."""
        now = perf_counter()
        self.seconds[layer] += now - self._mark
        self._mark = now
