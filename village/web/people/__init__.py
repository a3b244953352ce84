"""Who is who on the page: which player a name means, and which game and player a photo belongs to.

The actions call these modules, which keep three promises:

- A name that we know means the player who has that name. We make a second Anna only when another
  Anna joins a game or gives her name at her own phone (`player_by_name.py`).
- No player has two sheets in one game (`one_sheet_each.py`).
- A photo goes to the game that it was played in (`game_of_photo.py`), and to the player whose name
  is printed on it (`sheet_of_photo.py`).

A *printed name* is a name that "Print sheets" put on the paper, with a code that the scanner reads.
A player is *active* if they have a sheet or a phone, or were added to a game. A player's *label* is
the name that the page shows, which has a number if the name is shared: "Anna (2)".
"""
