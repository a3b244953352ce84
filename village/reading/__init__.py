"""Works out which game a sheet shows, from what the scanner's networks saw on the sheet.

A `Scan` (scan.py) comes in, with probabilities for every mark. A `Reading` (sheet_reading.py) goes
out, with the likeliest game and the marks that a person should confirm. Nothing in this package
looks at pixels or loads OpenCV.

Read reconstruct.py first. The evidence passes through these files in order:

1. sheet_evidence.py gives a cost to each reading of each mark, with the help of marks/.
2. hypotheses.py lists the ways to understand the sheet as a whole.
3. hypothesis_search.py finds the likeliest games, which candidates.py describes.
4. questions/ decides what to ask the player.

Before these steps, lists/ finds the dice and scores in free writing, and series/ merges several
photos of one sheet into one scan.
"""
