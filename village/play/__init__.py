"""Helps with a game that is still being played.

The rolls so far come in, along with the players' taps or their scored sheets. What goes out is the
next roll and its instructions, the cells that a player may tap, the computer's drawings, and the
running totals. Nothing here keeps any state. Read `turn_instructions.py` first.
"""
