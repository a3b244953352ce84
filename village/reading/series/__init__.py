"""Compares and merges several photos of one sheet, such as photos that were taken during play.

A `Scan` of each photo comes in. One `Scan` goes out, which also says when each cell was drawn.
Read same_sheet.py first.
"""
