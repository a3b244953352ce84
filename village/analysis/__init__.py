"""Advice about a game. Nothing here decides a player's official total.

A game, or a game in progress, comes in. The best move and a coach's review (`engine/`), a likely
total (`estimate/`) or the best village for the dice (`hindsight/`) goes out.

Read `legal_moves.py` first: the engine and the hindsight search both get their moves from it.
"""
