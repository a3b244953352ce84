"""The rules of Rolling Village.

Given a village and a roll, this package says what may be drawn next and what the village scores.

A *project* is a thing that a player can draw: a house, a forest, a lake or a town square. The first
three are the *basic* projects. A *drawing* is one project in one cell. The *setup* is the first
roll with its two drawings, and the *active row* is the row that scores in a turn.

Read `board.py` first, then `rules.py`, then `game_state.py`, which plays a game one drawing at a
time. `marks.py` holds what a player wrote on a sheet, `rule_variants.py` holds the rules as players
misunderstand them, and `village_masks.py` scores many villages at once with NumPy.
"""
