"""Scoring: from what one sheet says to the points of each turn, the total, and the player's slips.

A `Game` comes in, and a `Breakdown` goes out. Read `score_game` in `breakdown.py` first.

A finished village does not show the order in which it was built, so `search/` finds the orders
that fit the sheet. `weighing/` says how likely each order is. Only `weighing/` uses NumPy, which
is loaded when some orders are first weighed.
"""
