"""The version of the game record's format.

The number has a file of its own so that the command line can show it without importing the
record's reader, which is slow to import.
"""

RECORD_FORMAT = 1
