"""The child process that holds the JVM. It imports nothing of SORTS.

Its first line of JSON says whether Java started. After that it answers each line with one.
"""

import json
import os
import sys
import time
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement

import jpype
from jpype import JClass

_OPTIONS = ("-Djava.awt.headless=true", "-XX:+UseSerialGC", "-XX:-UsePerfData")
_BOTH_CANCELLED = 1  # the competition's policy for two claims on one cell


class Table:
    """One game. All of it must share one type table, since the engine compares types by identity."""

    def __init__(self, scenario: dict[str, Any], seed: int) -> None:
        self.types = JClass("rts.units.UnitTypeTable")(scenario["table"], _BOTH_CANCELLED)
        JClass("rts.units.Unit").next_ID = 0
        for owner, name in (("rts.UnitAction", "r"), ("util.Sampler", "generator")):
            field = JClass(owner).class_.getDeclaredField(name)
            field.setAccessible(True)
            field.get(None).setSeed(seed)
        with TemporaryDirectory(prefix="sorts-") as folder:
            self._map(scenario).write(path := os.path.join(folder, "map.xml"))
            board = JClass("rts.PhysicalGameState").load(path, self.types)
        self.state = JClass("rts.GameState")(board, self.types)
        self.bots: dict[int, tuple[Any, bool]] = {}
        self._fogged = JClass("rts.PartiallyObservableGameState")
        self._action, self._writer = JClass("rts.PlayerAction"), JClass("java.io.StringWriter")

    def _map(self, scenario: dict[str, Any]) -> ElementTree:
        rows = scenario["terrain"]
        root = Element("rts.PhysicalGameState", width=str(len(rows[0])), height=str(len(rows)))
        SubElement(root, "terrain").text = "".join(rows).replace(".", "0").replace("#", "1")
        players, units = SubElement(root, "players"), SubElement(root, "units")
        for player, stock in enumerate(scenario["stocks"]):
            SubElement(players, "rts.Player", ID=str(player), resources=str(stock))
        for placed in scenario["objects"]:
            name, (x, y), owner = placed["type"].title(), placed["cell"], placed["owner"]
            figures = {
                "type": name,
                "ID": placed["id"],
                "player": -1 if owner is None else owner,
                "x": x,
                "y": y,
            }
            figures |= {
                "resources": placed["minerals"],
                "hitpoints": placed["hp"] or self.types.getUnitType(name).hp,
            }
            SubElement(units, "rts.units.Unit", {key: str(value) for key, value in figures.items()})
        return ElementTree(root)

    def describe(self, thing: Any) -> str:
        writer = self._writer()
        thing.toJSON(writer)
        return str(writer.toString()).replace("\n", "")

    def seat(self, player: int, bot: str, fog: bool) -> str:
        self.bots[player] = JClass(bot)(self.types), fog
        return "{}"

    def step(self, orders: list[list[object]]) -> str:
        state, actions = self.state, []
        for player, given in enumerate(orders):
            if player in self.bots:
                bot, fog = self.bots[player]
                try:
                    actions.append(bot.getAction(player, self._fogged(state, player) if fog else state))
                except jpype.JException as error:
                    return json.dumps({"error": str(error), "player": player})
            elif given:
                actions.append(self._action.fromJSON(json.dumps(given), state, self.types))
        for action in actions:
            state.issueSafe(action)
        state.cycle()
        return self.describe(state)


def serve(class_path: list[str]) -> None:
    # Bots print as they like, so the replies' pipe is moved out of their way.
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    Thread(target=_follow_parent, args=(os.getppid(),), daemon=True).start()
    try:
        jpype.startJVM(*_OPTIONS, classpath=class_path)
    except Exception as error:  # its kind depends on how far Java got
        print(json.dumps({"error": str(error)}), file=replies, flush=True)
        os._exit(1)
    print("{}", file=replies, flush=True)
    for line in sys.stdin:
        request, *arguments = json.loads(line)
        try:
            if request == "start":
                table = Table(*arguments)
                reply = f'{{"table": {table.describe(table.types)}, "state": {table.describe(table.state)}}}'
            else:
                reply = getattr(table, request)(*arguments)
        except jpype.JException as error:
            reply = json.dumps({"error": str(error)})
        print(reply, file=replies, flush=True)
    os._exit(0)  # a bot's threads must not keep it alive


def _follow_parent(parent: int) -> None:
    """End with the parent, even while a bot hangs."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


if __name__ == "__main__":
    serve(sys.argv[1:])
