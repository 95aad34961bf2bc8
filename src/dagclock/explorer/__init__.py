"""The explorer page's Python. It runs in the browser, and once at build time."""
