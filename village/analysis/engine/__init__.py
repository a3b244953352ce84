"""A strong computer player that does not know the later rolls, and a coach that is built on it.

Given a game in progress, the engine says how many more points to expect after each move. Given a
finished game, the coach says how lucky each roll was, and how much the player's choices lost.

Read `move_choice.py` first. It judges villages with `value_network.py`, whose inputs come from
`value_features.py`. The coach is in `coach.py`, and `coach_reasons.py` puts its advice into words.
"""
