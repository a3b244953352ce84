"""The routes that change things. Each takes the visit and the parts of its address, and returns where to go next.

A route answers only once its change is on disk. One that is repeated with the same `Idempotency-Key` does nothing.
"""
