"""The static site: all that is particular to running the package in a browser. It is built, not shipped."""
