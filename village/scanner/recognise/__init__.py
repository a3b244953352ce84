"""Recognising: a photo and the place of one village come in, and a `Scan` of its marks goes out.

Read `classify.py` first, and then `flat_sheet.py`. `networks.py` describes each neural network.
"""
