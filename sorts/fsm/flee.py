"""The default for an idle unit that is hit and is no soldier: run from the fire."""

from sorts.fsm.behaviour import Behaviour, Event

FLIGHT = 16  # ticks


class Flee(Behaviour):
    name = "flee"

    def start(self) -> None:
        body, setting = self.body, self.hands.setting
        distance = FLIGHT * setting.types[body["type"]].speed
        x = min(max(body["x"] - body["hit_dx"] * distance, 0), setting.width - 1)
        y = min(max(body["y"] - body["hit_dy"] * distance, 0), setting.height - 1)
        self.state = "running"
        self.hands.walk(self.unit, (float(x), float(y)), tolerance=2 * body["radius"])

    def on(self, event: Event) -> None:
        if event is Event.HIT:
            self.start()
        elif event in (Event.ARRIVED, Event.NO_PATH, Event.STUCK):
            self.succeed()
