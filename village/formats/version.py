"""The versions of the program and of the game record's format.

The numbers have a file of their own so that the command line can show them without importing the
record's reader, which is slow to import.
"""

# `pyproject.toml` takes the package's version from here. The static site has no installed package
# whose version it could look up.
RELEASE = "0.2.0"
RECORD_FORMAT = 1
