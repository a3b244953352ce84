"""The web page of `village serve`. Its routes are the page's own business, and are not public."""
