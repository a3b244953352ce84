"""Makes the report that a player sends us about a misread sheet, for the terminal and the page.

A scored sheet and its scans come in, and a zip goes out. A report is meant to be published, so we
copy into it only what we need to read the sheet again. It holds no file path and no photo metadata.
By default it also holds no name, and nothing that lay around the sheet. The sender may choose to
keep the name, or to send the whole photo.

Read `report_contents.py` first. `formats/misreading_zip.py` has the zip's format and its reader.
"""
