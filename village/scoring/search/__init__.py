"""The search for the orders in which a village may have been built.

`Evidence` about one sheet comes in, and a graph of building orders with their scores goes out.
The search has two halves: `plans.py` settles what is legal, and `order_graph.py` then settles what
scores. Read `game_search.py` first, which runs both halves for a typed game.
"""
