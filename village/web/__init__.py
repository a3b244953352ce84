"""The page of `village serve`: routes, saved tables, templates and static files."""
