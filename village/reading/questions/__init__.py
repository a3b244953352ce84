"""Decides which marks to ask the player about, and which marks only need a note.

One number decides whether we ask: the *risk*, which is the probability that the total or the slips
that we report are wrong, with extra weight on a wrong total. Read the files in this order:

1. searched_sheet.py runs the search, and rivals.py lists the ways we may have misread the sheet.
2. risk_features.py describes each of those rivals by what the search knows about it.
3. risk.py turns the descriptions into the risk, and picks the marks to ask about.

beyond_the_ink.py adds the two questions that even a perfect reading of the ink would leave open.
overruled.py finds the marks that get a note in place of a question.
"""
