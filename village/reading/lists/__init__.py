"""Finding the lists of dice and of scores in free writing, such as a margin or a scrap of paper.

The figures that the scanner found on a page come in. A few likely ways to read them as rolls,
scores and a total go out. Read `list_finder.py` first. It joins figures into *words*
(`word_grouping.py`), and then finds *runs* of words, with one word for each turn (`turn_runs.py`).

All costs are in nats. Most lengths are in *heights*, that is, in multiples of the height of the
figures concerned, so that the size of the writing does not matter.
"""
