"""The scores of saved tables: a `SavedTable` comes in, and its results and a summary go out.

Read `saved_scoring.py` first. It scores one table, and stores a summary (`summary.py`). Lists of
games and the standings (`saved_standings.py`) read only those summaries, and never score anything.
`scoring_queue.py` decides when the scoring runs.

A table usually holds one game, but a pile of photos may hold several games with different dice.
The games are then numbered from 1, and the game with the most sheets is the table's *main game*.
A `PastGame` is always a whole table, as the page lists it.
"""
