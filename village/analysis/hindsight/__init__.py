"""What a player could have scored if they had known all the dice in advance.

Given a game's rolls, this package finds the best village that it can for them. Given a played game,
it finds the one drawing that the player would have gained most by changing.

Read `best_village.py` first. It ranks unfinished villages with `dice_lookahead.py`.
`best_change.py` finds the drawing to change.
"""
