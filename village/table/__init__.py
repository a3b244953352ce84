"""Scores the sheets of a table together, since players share their dice and compete for ranks.

A *table* is the sheets that are scored in one call. It is usually one *game*, that is, one set of
dice, but a pile of sheets may hold several games. An `Entry` comes in for each sheet, with its scan
or its typed game and a person's answers. A `Result` goes out for each entry, with a status, a
total, questions, notes and a rank. Nothing here touches a file.

These words are used throughout the package:

- A *mark* is one thing that a player writes, such as the drawing in B4 or the score of turn 7. A
  *doubt* is a mark that we are not sure we have read correctly. An *answer* is the value that a
  person gives for a mark, usually in reply to a question.
- A *slip* is a player's mistake: a rule break, a miscount or a misunderstanding of the rules.
- The *building order* says in which turn each drawing was made. A total is *open* if it depends on
  a building order, or on dice, that the sheet does not show.
- A written score is *taken on trust* if some building order gives that score, but another possible
  order gives a different score.
- A roll is *worked out*, or *inferred*, if nobody gave it and we deduced it from the drawings.
- Dice are *rolled at the table* if they are given for the whole table, as on the web page, and are
  not read from any sheet.
- A *record* is the JSON in which we save results. A record can be scored again as an input.

Read `table_scoring.py` first, and then `claims.py`, which decides what we may state about a sheet.
"""
