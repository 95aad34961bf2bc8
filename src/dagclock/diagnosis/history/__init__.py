"""`why`, from the list of runs that a real Airflow gave."""

from dagclock.diagnosis.history.asking import why_in_history
from dagclock.diagnosis.history.listing import Listing, read_listing

__all__ = ["Listing", "read_listing", "why_in_history"]
