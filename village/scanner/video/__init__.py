"""The viewfinder: small frames of video come in, and a hint and a decision for each go out.

The decision is whether to keep the frame as a photo. No marks are read here. Read `shutter.py`
first.
"""
