"""Compares the sheets of each game, even when some totals are known only as ranges.

Results come in. The same results go out with their ranks and their chances of having won, and
`winners.py` says when a winner may be named. `standings.py` adds several games up. Read `ranks.py`
first.
"""
