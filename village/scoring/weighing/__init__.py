"""How likely each legal building order is, given where players tend to draw.

A graph of orders comes in. Out come the chance of each move, a sample of orders for the estimate,
and the scores that a turn may really have made. Read `count_check.py` first for the purpose, and
`choice_model.py` for the model of a player.
"""
