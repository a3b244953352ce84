"""Accuracy and speed, measured on simulated photos."""
