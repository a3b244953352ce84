"""Tells the sheets of a table apart: what each is called, and which inputs show the same sheet.

Entries or results come in. Labels go out, as do results in which the copies of a sheet are marked.
Read `sheet_labels.py` first, and then `copies.py`.
"""
