"""Stand-ins for Python's library and the date libraries. `lookup` maps a dotted name to one."""
