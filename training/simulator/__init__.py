"""Simulated pens, paper and cameras: harsher and more varied than a kitchen table."""
