"""Make units, one at a time: saving -> ordering -> training, for each of them."""

from sorts.fsm.behaviour import Behaviour, Event
from sorts.fsm.hands import Hands
from sorts.model.actions import TRAIN
from sorts.model.places import Point
from sorts.model.view import IDLE

RETRY = 2  # ticks between looks at the purse


class Train(Behaviour):
    name = "train"

    def __init__(
        self,
        hands: Hands,
        unit: int,
        product: int,
        count: int,
        share: int,
        patience: int,
        door: Point = (0, 0),
    ) -> None:
        super().__init__(hands, unit)
        self.product = product
        self.left = count
        self.share = share
        self.patience = patience
        self.door = door  # on a grid, a unit comes out on the side nearest this
        self.deadline = 0

    def start(self) -> None:
        self.deadline = self.hands.view.tick + self.patience
        if self.body["activity"] == IDLE:
            self._order()
        else:
            # A building cannot drop what it has begun, so this order waits its turn.
            self.state = "queued"
            self.hands.wake_in(self, RETRY)

    def on(self, event: Event) -> None:
        match self.state, event:
            case "queued", Event.TIMER:
                self.start()
            case "saving", Event.TIMER:
                self._order()
            case "ordering", Event.REFUSED:
                self.fail(self.refusal)
            case "ordering", Event.TIMER:
                self.hands.purse.release(self.unit)
                self.state = "training"
                if self.body["activity"] == IDLE:
                    self.on(Event.FINISHED)
            case "training", Event.FINISHED:
                self.left -= 1
                if self.left:
                    self.start()
                else:
                    self.succeed()

    def leave(self) -> None:
        self.hands.purse.release(self.unit)

    def _order(self) -> None:
        hands = self.hands
        cost = hands.setting.types[self.product].cost
        if hands.purse.claim(self.unit, cost, self.share):
            self.share = max(self.share - cost, 0)
            self.state = "ordering"
            hands.do(self.unit, TRAIN, at=self.door, product=self.product)
            hands.wake_in(self, 1)
        elif hands.view.tick < self.deadline:
            self.state = "saving"
            hands.wake_in(self, RETRY)
        else:
            self.fail("too-few-minerals")
