"""Makes the report that a player sends us about a misread sheet, for the terminal and the page.

A scored sheet and its scans come in, and a zip goes out. A report is meant to be published, so it
is built up from what is needed, and nothing is copied into it wholesale. It holds no path, no photo
metadata, nothing that lay around the sheet, and no name unless the sender keeps the name.

Read `report_contents.py` first. `formats/misreading_zip.py` has the zip's format and its reader.
"""
