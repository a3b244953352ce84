"""The rules of Rolling Village, and nothing else.

A village and a roll come in. What may be drawn next, and what the village scores, go out.

Read `board.py` first, then `rules.py`, then `game_state.py`, which plays a game one drawing at a
time. `marks.py` holds what a player wrote on a sheet, `rule_variants.py` holds the rules as players
misunderstand them, and `village_masks.py` scores many villages at once with NumPy.
"""
