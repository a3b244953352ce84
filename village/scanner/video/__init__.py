"""The viewfinder: small frames of video come in, and a hint and a decision for each go out.

The hint tells the player what to do, such as to come closer. The decision is whether to keep the
frame as a photo. No marks are read here. In this package, "the page" is the web page that runs the
camera and sends us the frames. Read `shutter.py` first.
"""
