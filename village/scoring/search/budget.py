"""A limit on searching. It is counted in work and not in seconds, so that a result is the same on every machine."""

from __future__ import annotations


class Budget:
    """The work that is left. One unit is one way to draw a cell, tried in one village: two or three microseconds."""

    def __init__(self, work: float, whole: Budget | None = None) -> None:
        self.left, self.spent, self._whole = work, 0, whole

    @property
    def is_spent(self) -> bool:
        return self.left <= 0

    def spend(self, work: int) -> None:
        self.left -= work
        self.spent += work
        if self._whole:
            self._whole.spend(work)

    def part(self, share: float) -> Budget:
        """A smaller budget for one job, so that it leaves some for those after it. What it spends comes off both."""
        return Budget(share * self.left, self)

    def for_layer(self, layers_left: int, even_shares: int) -> float:
        """What one layer of a beam search may spend: several even shares, since most layers need far less."""
        return even_shares * self.left / (layers_left + even_shares - 1)
