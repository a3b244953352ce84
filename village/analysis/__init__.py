"""Advice about a game. Nothing here decides a player's official total.

`engine/` is a computer player. It chooses moves, and reviews a finished game as a coach would.
`estimate/` gives the likely total of a sheet that does not show the order in which it was built.
`hindsight/` searches for the best village that a player who knew all the dice could have built.

Read `legal_moves.py` first: the engine and the hindsight search both get their moves from it.
"""
