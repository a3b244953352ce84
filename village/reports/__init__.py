"""A scored table as JSON, terminal text, CSV, a picture or a page."""

# In a score card's metadata, so that a card left in a folder of photos is not taken for another player.
CARD_MARK = "village score card"
