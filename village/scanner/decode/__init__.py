"""Decoding: the bytes of an image or a PDF come in, and upright BGR pixels go out.

Read `picture.py` first, for the type that the rest of the scanner uses, and then `photo_file.py`.
"""
