"""The paper sheet, and the drawings and typefaces that all our outputs share.

A paper size and a language come in. PDFs of the blank sheet and of the rules go out. In this
package, as in the game, a *project* is a thing that a player draws: a house, a forest, a lake or a
square.

Read `layout.py` first. It says where everything is on the sheet, and both the PDF and the scanner
follow it. Only `pdf.py`, `rules_pdf.py` and `pen.py` use ReportLab, a library that is missing when
our code runs inside a browser as the static site.
"""
