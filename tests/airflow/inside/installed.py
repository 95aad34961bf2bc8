"""The adapter for whichever Airflow this environment holds."""

from importlib import import_module
from importlib.metadata import version

VERSION = version("apache-airflow")
MAJOR = int(VERSION.partition(".")[0])
_LINE = min(MAJOR, 3)  # A later line is tried with the newest adapter.
adapter = import_module(f".airflow{_LINE}", __package__)
worker = import_module(f".worker{_LINE}", __package__)
