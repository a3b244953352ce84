"""What a player is shown about their own play: a picture of each slip, and a page's closing words.

A *slip* is a player's mistake in building or in counting. The HTML report has a page for each
sheet, which a teacher prints and *hands back* to the player.

A `Result` comes in, and values go out for the templates `slips.html` and `hand_back.html` to draw.
"""
