"""From probabilities to the likeliest game and its doubts, in this player's own hand. No OpenCV, no pixels."""
