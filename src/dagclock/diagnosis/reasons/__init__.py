"""Why was there no run? Answered from the decisions that the scheduler wrote down."""

from dagclock.diagnosis.reasons.reason import CHAPTER_OF, Reason
from dagclock.diagnosis.reasons.why import faults, why_no_run

__all__ = ["CHAPTER_OF", "Reason", "faults", "why_no_run"]
