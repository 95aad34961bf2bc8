"""The adapter for whichever Airflow this environment holds."""

from importlib import import_module
from importlib.metadata import version

MAJOR = int(version("apache-airflow").partition(".")[0])
adapter = import_module(f".airflow{MAJOR}", __package__)
