"""The likely total of a game whose sheet does not show the order in which it was built.

Given a finished game with all its dice, `estimate` in `total_estimate.py` returns the likely total,
and the questions to the player that would make that total more certain. Read that function first.
"""
