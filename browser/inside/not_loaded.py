"""The exception that scanner_part.py raises and program.py catches.

The exception has its own file because program.py must also run without a browser, and scanner_part.py cannot.
"""


class ScannerNotLoaded(BaseException):
    """A request needs the scanner's libraries, which have not been loaded yet.

    This does not derive from `Exception`, so that no `except Exception` in the app takes it for a bad photo.
    """
