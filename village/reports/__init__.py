"""Reports: scored sheets (a list of `Result`) come in, and text, CSV, HTML or a picture goes out.

This package decides nothing about a score, and writes no files. Read `phrases.py` first, because
it holds the wording that all the reports share. Each kind of report then has its own file:
`as_text.py`, `as_csv.py`, `as_html.py`, `score_card.py` and `postcard.py`. The folder `text` has
the parts of the text report, and `feedback` has what a player is shown about their slips.

The reports use these terms:

- A *project* is a house, a forest, a lake or a town square. A *mark* is one thing that is written
  on a sheet, such as the drawing in B4 or the score of turn 7.
- The *building order* says in which turn each drawing was made. A sheet without turn numbers may
  fit several orders. If they score differently, the total is a range, and may have an *estimate*.
- A *breakdown* is a sheet's score turn by turn.
- A turn's written score is *proved* if every order that fits gives that score. It is *taken on
  trust* if only some of those orders give it.
- An *unchecked total* adds up the player's own scores, for a game that we could not count.
- A *slip* is a player's mistake: a *rule break* in building, a *miscount* in scoring, or a
  *misunderstanding*, which is a wrong rule that the player followed, such as joining diagonals.
- *Hindsight* is the best village that we can find for the same dice, knowing them all in advance.
"""
