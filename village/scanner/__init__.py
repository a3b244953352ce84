"""The scanner turns a photo into a probability for each mark that a player has made.

The bytes of an image or a PDF come in, and a `Scan` of each sheet goes out. The scanner does not
decide which game was played: `village.reading` does that. Read `pipeline.py` first. It takes a
photo through `decode/`, `locate/` and `recognise/`, in that order.

These terms are used throughout the package:

- *Our sheet* is the sheet that this program prints. A *board* may also be one that is printed by
  someone else, or ruled by hand.
- A *marker* is one of the six black ArUco squares on our sheet. A *mark* is what a player writes.
- A *figure* is one written character of a number, such as a digit or a plus sign.
- To *flatten* a sheet is to redraw it from the photo as if seen from above, at a set scale.
- *Ink* is a grey image of what is on the paper, from 0 for bare paper to 255 for black.
- A *way up* is one guess at how a village lies in the photo: upright, upside down, or mirrored.
- A *cost* is a negative log-likelihood, in *nats*. A guess that costs one nat more is e times less
  likely.
"""
