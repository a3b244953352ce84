"""Reports: scored sheets (a list of `Result`) come in, and text, CSV, HTML or a picture goes out.

This package decides nothing about a score, and writes no files. Read `phrases.py` first, because
it holds the wording that all the reports share. Each kind of report then has its own file:
`as_text.py`, `as_csv.py`, `as_html.py`, `score_card.py` and `postcard.py`.
"""
