"""Computing with values that may be only partly known, within a budget.

`values` are the data, and `state` is one pass over a file. `compute` and `containers` operate on
the data. `branches`, `forks` and `flow` take both sides of a branch, and keep what the two
agree on; `attempts` does so for a `try` block.
"""
