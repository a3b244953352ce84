"""The likely total of a game whose sheet does not show the order in which it was built.

A finished game with all its dice comes in. An `Estimate` goes out, with the questions that would
narrow it most. Read `estimate` in `total_estimate.py` first.
"""
