"""Who is who on the page: which player a name means, and which game and player a photo belongs to.

The actions call these modules, which keep three promises:

- A name never makes a second player unless somebody asks for one (`player_by_name.py`).
- No player has two sheets in one game (`one_sheet_each.py`).
- A photo goes to the game that it was played in (`game_of_photo.py`), and to the player whose name
  is printed on it (`sheet_of_photo.py`).
"""
