"""Locating: a photo comes in, and the place of each village in the photo goes out.

A place is a `Warp`, which maps millimetres on the sheet to pixels in the photo. Read
`find_sheets.py` first.
"""
