"""From pixels to a probability for each mark, and the networks that give them."""
