"""The files that the commands write: whether a path is safe to write, `--debug` and `--report`."""
