"""The game: village, dice, rules and building orders. Pure Python. Nothing here is public."""
