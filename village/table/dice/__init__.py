"""Finds out which game each sheet is in, and which dice that game was played with.

Entries come in, along with any dice that were rolled at their table. A `Seat` goes out for each
sheet, with the sheet's game, its dice, and its reading with those dice. Read `dice_pool.py` first,
and then `game_sorting.py`.
"""
