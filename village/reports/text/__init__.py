"""The parts of the text reports that `as_text.py` puts together. Each part yields lines of text."""
