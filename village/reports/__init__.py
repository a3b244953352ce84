"""A scored table as JSON, terminal text, CSV, a picture or a page."""
