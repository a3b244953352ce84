"""The search for the orders in which a village may have been built.

`Evidence` about one sheet comes in, and a graph of building orders with their scores goes out.
The search has two halves: `plans.py` finds what the building rules allow, and `order_graph.py` then
works out the scores. Read `game_search.py` first, which runs both halves for a typed game.

- A *task* is one drawing that a turn asks for, such as "a house in column 3".
- A *class* is a set of cells that the building rules cannot tell apart, such as the houses in
  column 3 on a sheet without turn numbers.
- A *plan* says from which class each task took a cell: "turn 4 built one of the houses in column
  3". A plan is made of *steps*: one for each task, and one that *closes* each turn.
- An *order* also says which cell it was: "turn 4 built the house on B3". An order is made of
  *moves*, one for each step of its plan. The move that closes a turn scores the turn.

Both halves are beam searches. They advance all their partial results by one step at a time, and the
results after each step form a *layer*. If a layer is more work than the budget allows, its least
promising members are dropped. The *width* of the result is how much more than the best of its layer
a member could cost and still be sure to be kept. A width of `inf` means that the budget dropped
nothing, so that the search was exhaustive.
"""
