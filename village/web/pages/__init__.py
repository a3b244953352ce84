"""The routes that only show things. Each takes the visit and the parts of its address, and runs in a thread."""
