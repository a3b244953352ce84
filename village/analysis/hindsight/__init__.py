"""What a player could have scored if they had known all the dice in advance.

A game's rolls come in, and the best village that we can find for them goes out. A played game comes
in, and the one drawing that would have been best to change goes out.

Read `best_village.py` first. It ranks unfinished villages with `dice_lookahead.py`.
`best_change.py` finds the drawing to change.
"""
