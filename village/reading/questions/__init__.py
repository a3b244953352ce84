"""Decides which marks to ask the player about, and which marks only need a note.

The likeliest game and its rivals come in, as `Candidate`s. A `Doubt` goes out for each mark that a
person should confirm. Read rivals.py first.
"""
