"""Turning users' files and text into values, and turning values back into text and JSON.

Bytes or text come in: game records, dice logs, corrections like `B4=lake`, and zips. What goes out
is a table's `Entry` objects, rolls and answers. In the other direction, results become a record,
and scans become the JSON that saved tables keep. Nothing here touches the disk.

Read `input_entries.py` first. It turns a file of any kind into the sheets that the file holds.
"""
