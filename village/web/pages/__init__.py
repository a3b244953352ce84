"""The routes that only show something: a page, a part of a page, or a file.

Each route takes the `Visit` and the named parts of its address, runs in a thread, and returns a
response. Read `table_pages.py` first, since it has the page on which a game is played.
"""
