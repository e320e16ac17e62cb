"""Bookkeeping that keeps two orders from counting on the same minerals."""


class Purse:
    def __init__(self) -> None:
        self.stock = 0
        self.reserved = 0  # set aside by the rules
        self._claims: dict[int, int] = {}  # by unit: promised to a job, and not yet taken by the game

    @property
    def spendable(self) -> int:
        return self.stock - self.reserved - sum(self._claims.values())

    def claim(self, unit: int, cost: int, share: int = 0) -> bool:
        """Promise a job its cost, if that is there. Up to `share` of it may come out of the reserve."""
        if unit in self._claims:
            return True
        share = min(share, self.reserved)
        if self.spendable + share < cost:
            return False
        self.reserved -= min(share, cost)
        self._claims[unit] = cost
        return True

    def promised(self, unit: int) -> bool:
        return unit in self._claims

    def release(self, unit: int) -> None:
        self._claims.pop(unit, None)
