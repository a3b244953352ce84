"""The scanner turns a photo into a probability for each mark that a player has made.

The bytes of an image or a PDF come in, and a `Scan` of each sheet goes out. The scanner does not
decide which game was played: `village.reading` does that. Read `pipeline.py` first. It takes a
photo through `decode/`, `locate/` and `recognise/`, in that order.
"""
