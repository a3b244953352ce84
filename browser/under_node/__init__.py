"""The steps of the build that run in Pyodide under Node.js, because they need the very Python that the site runs.

`run.mjs` starts each step. `compiling.py` chooses the library modules that are used, and compiles them with our own.
`rehearsal.py` then starts the program from the finished archives, which shows that nothing needed was left out.
"""
