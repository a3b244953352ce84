"""Scores the sheets of a table together, since players share their dice and compete for ranks.

A *table* is the sheets that are scored in one call. It is usually one *game*, that is, one set of
dice, but a pile of sheets may hold several games. An `Entry` comes in for each sheet, with its scan
or its typed game and a person's answers. A `Result` goes out for each entry, with a status, a
total, questions, notes and a rank. Nothing here touches a file.

Read `table_scoring.py` first, and then `claims.py`, which decides what we may state about a sheet.
"""
