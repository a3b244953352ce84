"""The routes that change a saved table or a player.

Each route takes the `Visit` and the named parts of its address, and returns the address to show
next. Read `manage_tables.py` first, since its routes are the simplest.

A route makes its change inside `visit.editing()`, which is one transaction, so the change is on
disk before the phone gets an answer. A route ends with `editor.redirect_to`. A request that is
repeated with the same `Idempotency-Key` then changes nothing, and is sent to the same address.

Scoring saves its results in a transaction of its own, which would have to wait for the route's
transaction. A route that needs scores therefore calls `visit.scored` before it opens its
transaction.
"""
