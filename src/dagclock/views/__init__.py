"""All that a person reads: words, tables, the timeline, and JSON."""
