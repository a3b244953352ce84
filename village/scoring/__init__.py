"""Scoring: from what one sheet says to the points of each turn, the total, and the player's slips.

A `Game` comes in, and a `Breakdown` goes out. Read `score_game` in `breakdown.py` first.

A finished village does not show the order in which it was built, so `search/` finds the orders
that fit the sheet. `weighing/` says how likely each order is. Only `weighing/` uses NumPy, which
is loaded when some orders are first weighed.

These words are used throughout:

- A *project* is what a drawing shows. Houses, forests and lakes are the *basic* projects, and the
  square is the fourth project. The *setup* is the start of the game, which counts as turn 0.
- A *mark* is one thing that the player wrote: a drawing, a turn number, a roll or a score. A
  *reading* of a mark is one value that the mark may have, such as 1 or 7 for an unclear digit.
- A *typed* game is one in which every mark has just one reading, unlike the marks in a photo.
- A cell's *window* is the range of turns in which the cell may have been built, according to photos
  taken during play or to the player's memory.
- A *slip* is one mistake by the player: a *rule break* in building, or a *miscount* in scoring. A
  *misunderstanding* is a rule that the player had wrong all game.
- A *cost* says how unlikely something is (see `evidence.py`). The cheapest order is the one that
  explains the sheet best.
"""
