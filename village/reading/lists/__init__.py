"""Finding the lists of dice and of scores in free writing, such as a margin or a scrap of paper.

The figures that the scanner found on a page come in. A few likely ways to read them as rolls,
scores and a total go out. Read `list_finder.py` first, which runs the whole search.

- A *figure* is one written character: a digit, a plus, an equals sign, or a *stroke* (a slash, a
  dash or a cross). A figure may also turn out to be blank, that is, not there at all.
- A *word* is a few neighbouring figures that may be one number or one roll (`word_grouping.py`).
- A *run* is a column or a line of words, with one *slot* for each turn (`turn_runs.py`). A run
  becomes a *list* once we say what its words are, such as the scores of turns 1 to 9.
- *Labels* are the numbers 1, 2, 3 and so on with which a player may number the entries of a list.
- Two lists *keep step* if they lie side by side, as the columns of a table do (`runs_in_step.py`).

A cost says how unlikely something is. All costs are in nats: one more nat means e times less
likely. Most lengths are in *heights*, that is, in multiples of the height of the figures concerned,
so that the size of the writing does not matter.
"""
