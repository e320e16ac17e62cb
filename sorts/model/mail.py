"""What allies can send each other. It arrives on the next tick, and no other team learns of it."""

import math
import re
from dataclasses import dataclass
from typing import Final

GIFT: Final = "gift"  # the topic under which minerals arrive; nobody can say it
MAX_SENT: Final = 16  # by one player on one tick
MAX_TEXT: Final = 200


@dataclass(frozen=True)
class Message:
    sender: int
    to: int | None  # None is every ally
    topic: str
    place: tuple[int, int] | None = None
    text: str = ""
    amount: int | None = None


class UnsendableError(ValueError):
    def __init__(self, part: str, problem: str) -> None:
        super().__init__(f"{part}: {problem}")
        self.part = part


class Mailbox:
    """One player's. Both lists are of this tick alone."""

    def __init__(self, player: int, allies: tuple[int, ...], width: int, height: int) -> None:
        self.allies = allies
        self.received: list[Message] = []
        self.sent: list[Message] = []
        self._player, self._size = player, (width, height)

    def say(
        self,
        topic: str,
        place: tuple[float, float] | None = None,
        text: str = "",
        amount: int | None = None,
        to: int | None = None,
    ) -> None:
        if topic == GIFT or not re.fullmatch(r"[^\W\d][\w-]{0,39}", topic):
            raise UnsendableError("topic", f"must be one word of up to 40 letters, and not {GIFT}")
        if len(text) > MAX_TEXT or re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", text):
            raise UnsendableError("text", f"must be one line of up to {MAX_TEXT} characters")
        if place is not None and not all(0 <= v <= most for v, most in zip(place, self._size, strict=True)):
            raise UnsendableError("place", "must be on the map")
        point = None if place is None else (round(place[0]), round(place[1]))
        self._send(to, topic, point, str(text), amount)

    def give(self, to: int, amount: int) -> None:
        """Hand over minerals: as many of them as this tick's purchases leave."""
        if to is None or amount < 1:
            raise UnsendableError("amount", "give at least 1, to one ally")
        self._send(to, GIFT, None, "", amount)

    def _send(
        self, to: int | None, topic: str, place: tuple[int, int] | None, text: str, amount: int | None
    ) -> None:
        if to is not None and to not in self.allies:
            raise UnsendableError("to", f"must be an ally's number: {', '.join(map(str, self.allies))}")
        if amount is not None and not (math.isfinite(amount) and abs(amount) < 2**31):
            raise UnsendableError("amount", "is out of range")
        if len(self.sent) >= MAX_SENT:
            raise UnsendableError("rate", f"at most {MAX_SENT} messages go out on one tick")
        whom, figure = (None if number is None else int(number) for number in (to, amount))
        self.sent.append(Message(self._player, whom, str(topic), place, text, figure))
