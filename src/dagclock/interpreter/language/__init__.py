"""What Python's statements and expressions do to the values. `imports` reads neighbouring files."""
