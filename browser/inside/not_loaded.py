"""The exception that scanner_part.py raises and program.py catches. Only the latter also runs without a browser."""


class ScannerNotLoaded(BaseException):
    """A request needs the scanner's libraries, which have not been loaded yet.

    This does not derive from `Exception`, so that no `except Exception` in the app takes it for a bad photo.
    """
