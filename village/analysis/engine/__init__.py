"""A strong computer player that does not know the later rolls, and a coach that is built on it.

A game in progress comes in, and the value of each move goes out. The coach takes a finished game,
and says how much each turn owed to luck and how much the player's choices lost.

Read `move_choice.py` first. It judges villages with `value_network.py`, whose inputs come from
`value_features.py`. The coach is in `coach.py`, and `coach_reasons.py` puts its advice into words.
"""
