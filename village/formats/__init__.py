"""Turning users' files and text into values, and turning values back into text and JSON.

Bytes or text come in: game records, dice logs, corrections like `B4=lake`, and zips. Out go an
`Entry` for each sheet, the rolls of a log, and the answer that each correction gives. In the other
direction, results become a game record, and scans become JSON for saved tables. Nothing here
touches the disk.

A *game record* is the JSON that `village score --json` prints, and a person may also type one. A
*scan* is what the scanner's networks saw on one sheet. A *table* is the sheets that are scored
together, and a *saved table* is a table that the web page has stored.

Read `input_entries.py` first. It turns a file of any kind into the sheets that the file holds.
"""
