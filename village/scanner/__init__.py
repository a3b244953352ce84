"""Pixels to a village: open, locate, flatten, crop, classify, reconstruct. Nothing here is public."""
