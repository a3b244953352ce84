"""The paper sheet, and the drawings and typefaces that all our outputs share.

A paper size, a language and perhaps some players' names come in. PDFs of sheets to play on, and of
the rules, go out. In this package, as in the game, a *project* is a thing that a player draws: a
house, a forest, a lake or a square. The *setup* is the roll that starts a game, and is turn 0.

A *layout* is one design of the sheet. We print only the newest layout, but the scanner reads all of
them. Read `layout.py` first.

- `layout.py` says what all the layouts share, such as the place of the village.
  `printed_layouts.py` says where each layout has its other boxes. Both the PDF and the scanner
  follow these two files.
- `name_code.py` turns a player's name into a block of black and white squares, which the scanner
  reads back.
- `pages.py` places one sheet or two on a page.
- `pdf.py` makes the PDF of the sheets, which `landscape.py`, `playing_area.py` and
  `legend_and_hints.py` draw. `rules_pdf.py` makes the PDF of the rules. They all draw with the
  `Pen` of `pen.py`.
- `art.py`, `symbols.py`, `typefaces.py` and `taught_rules.py` hold the pictures in colour, the line
  drawings, the typefaces, and the rules as we teach them.

`pen.py`, and so every module that draws with it, needs ReportLab. That library is missing when our
code runs inside a browser as the static site, so code that runs there must not import them.
"""
