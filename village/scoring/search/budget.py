"""A limit on how much a search may do.

The limit is counted in units of work and not in seconds, so that a search gives the same result on
a fast machine and on a slow machine.
"""

from __future__ import annotations


class Budget:
    """The work that a search may still do.

    One unit of work is one way to draw a cell, tried in one village. A unit takes two or three
    microseconds. Work that is spent from this budget is also spent from `parent`, if there is one.
    """

    def __init__(self, work: float, parent: Budget | None = None) -> None:
        self.left = work
        self.spent = 0
        self._parent = parent

    @property
    def is_spent(self) -> bool:
        return self.left <= 0

    def spend(self, work: int) -> None:
        self.left -= work
        self.spent += work
        if self._parent:
            self._parent.spend(work)

    def part(self, share: float) -> Budget:
        """Return a smaller budget for one job, so that the job leaves some work for later jobs.

        Whatever the job spends comes off both the smaller budget and this budget.
        """
        return Budget(share * self.left, self)

    def for_layer(self, layers_left: int, even_shares: int) -> float:
        """Return the work that the next layer of a beam search may spend.

        Most layers need far less than an even share of what is left. So the work is divided as if
        the next layer needed `even_shares` shares, and each later layer one share. For example,
        with 5 layers left and 3 shares, the next layer gets 3/7. The last layer gets all the rest.
        """
        return even_shares * self.left / (layers_left + even_shares - 1)
