"""Inside a run: which task may start, where it gets a slot, and how it ends."""
