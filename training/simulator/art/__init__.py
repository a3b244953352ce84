"""Players who draw their village as pictures, and not as symbols. Read `artist.py` first.

`houses.py`, `forests.py`, `lakes.py` and `squares.py` each make pictures of one project, as lists of `Part`s.
"""
