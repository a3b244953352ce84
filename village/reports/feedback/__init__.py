"""What a player is shown about their own play: a picture of each slip, and a page's closing words.

A `Result` comes in, and values go out for the templates `slips.html` and `hand_back.html` to draw.
"""
