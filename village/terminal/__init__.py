"""What the commands do, once `cli.py` has parsed their arguments.

Paths and options come in. Text on the terminal, written files and an exit code go out. This package
and `web` are the only ones that touch a user's files or start processes, except that the scanner
may run Tesseract.

Read `score_command.py` first: it follows `village score` from its inputs to its exit code.
"""
