"""The paper: one layout in millimetres, read by both the PDF and the scanner. Nothing here is public."""
