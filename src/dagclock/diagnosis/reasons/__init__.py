"""Why was there no run? Answered from the decisions that the scheduler wrote down."""

from dagclock.diagnosis.reasons.reason import CHAPTER_OF, Cause, Reason
from dagclock.diagnosis.reasons.runs import FailedImport, reason_at
from dagclock.diagnosis.reasons.schedule import faults

__all__ = ["CHAPTER_OF", "Cause", "FailedImport", "Reason", "faults", "reason_at"]
