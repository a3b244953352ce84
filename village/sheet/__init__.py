"""The paper sheet, and the drawings and typefaces that all our outputs share.

A paper size and a language come in. PDFs of the blank sheet and of the rules go out.

Read `layout.py` first. It says where everything is on the sheet, and both the PDF and the scanner
follow it. Only `pdf.py`, `rules_pdf.py` and `pen.py` use ReportLab, which the static site lacks.
"""
