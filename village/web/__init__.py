"""The web page on which a game is played and scored, as an ASGI app.

`village serve` runs the app on a computer. The *static site*, which `browser/` builds, runs the
same app inside one phone's browser, with no server.

HTTP requests from the players' phones come in. Whole HTML pages go out, and every change is saved
on disk. Read `app.py` first: it lists each route with its function. The functions in `pages/` show
things, and the functions in `actions/` change things. `store/` keeps the tables, and `results/`
scores them. `people/` says whose a sheet is, and `moments.py` decides what a phone should do next.

The modules share these terms:

- A *table* is a group of sheets that are scored together. The page lists it as one game.
- A *phone* is any browser. Its *own sheet* is the sheet of the person who holds it. A phone may
  also send other people's sheets.
- A *mark* is one thing that is written on a sheet: a drawing, a turn number, a roll or a score.
- An *answer* is a value that a person has given for a mark. It overrides what the photo shows.
- A *change* is one entry in the history, and can usually be undone.
- The *setup* is turn 0, the roll that starts the game. A *project* is what is drawn in a cell.
- A sheet is *in play* if its village stops before the last turn.
- A sheet is *set aside* if it was not played with the dice that were rolled at its table.
- The *podium* is the final ranking on a table's page.
- The *viewfinder* is the page's live camera view, which can take a photo by itself.
- A *flag* is a field that needs no value, such as `mine` in the address `/sheets?mine`.

The routes belong to our own templates and scripts, and may change with them. Other programs
exchange data with us through the *game record*, the JSON format in `docs/formats.md`.
"""
