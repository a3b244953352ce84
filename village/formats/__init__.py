"""Records, dice logs, corrections and saved readings: from bytes or text to values, and back."""
