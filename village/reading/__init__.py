"""Works out which game a sheet shows, from what the scanner's networks saw on the sheet.

A `Scan` (scan.py) comes in, with probabilities for every mark. A `Reading` (sheet_reading.py) goes
out, with the likeliest game and the marks that a person should confirm. Nothing in this package
looks at pixels or loads OpenCV.

These words are used throughout the package:

- A *mark* is one thing that a player writes, such as the drawing in B4 or the score of turn 7.
- A *reading* of a mark is one value that the mark may have. Its *cost* says how unlikely the
  reading is (see costs.py).
- A *figure* is one character of a written number. The score "12" has two figures.
- A *sign* is the way in which one player draws a project, such as a tree or an F for a forest. The
  sheet's *legend* says which sign stands for which project.
- A mark's *ink* is what the mark looks like, before the rules of the game have a say. We *overrule*
  the ink when we read the mark as something else because the rules require that.
- An *answer* is a value that a person has given for a mark. An answer replaces the mark's ink.
- A *slip* is a mistake by the player, such as a rule break or a miscount. A *misreading* is a
  mistake by us.
- To *blame* a player is to report a slip.
- A *candidate* is a whole game that the search found. A *rival* is a way in which the likeliest
  candidate may be a misreading, and a *doubt* is a mark that we ask the player to confirm.
- The *table* is all the players of one game, who share their dice.

Read reconstruct.py first. The evidence passes through these files in order:

1. sheet_evidence.py gives a cost to each reading of each mark, with the help of marks/.
2. hypotheses.py lists the ways to understand the sheet as a whole.
3. hypothesis_search.py finds the likeliest games, which candidates.py describes.
4. questions/ decides what to ask the player.

Before these steps, lists/ finds the dice and scores in free writing, and series/ merges several
photos of one sheet into one scan.
"""
