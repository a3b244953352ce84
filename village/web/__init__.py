"""The web page that `village serve` starts, and that the static site runs inside a browser.

HTTP requests from the players' phones come in. Whole HTML pages go out, and every change is saved
on disk. Read `app.py` first: it lists each route with its function. The functions in `pages/` show
things, and the functions in `actions/` change things. `store/` keeps the tables, and `results/`
scores them. `moments.py` decides what a phone should do next.

The routes belong to our own templates and scripts, and may change with them. Other programs
exchange data with us through the game record.
"""
