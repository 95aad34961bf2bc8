"""What Python's statements and expressions do to the reader's values.

Start at `statements.execute` and `expressions.evaluate`. `calls` holds what is assumed of code that
cannot be seen, and `imports` finds the neighbouring files that can.
"""
