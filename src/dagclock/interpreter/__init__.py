"""Follows Python source without running it. Its values may be unknown, or known in part.

Each part imports only those above it:

    source       text to a syntax tree
    machine/     the values, the state of one pass over a file, and branches that cannot be decided
    objects/     calls, and the functions and classes that a file defines
    libraries/   stand-ins for the standard library and the date libraries
    language/    statements and expressions. Start at `statements.run`

Whoever wants more names understood subclasses `machine.state.Host`. See also docs/reader.md.
"""
