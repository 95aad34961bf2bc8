"""Runs in Airflow's own environment: plays a bad fortnight, and leaves it in the database."""

import logging
import os
from pathlib import Path

from tests.airflow.inside import serve

HOUR = 3600
SOURCE = Path(__file__).with_name("stock.py").read_text()
STORY = [
    ("01-01T12:00", "unpause", {}),
    ("01-01T12:00", "runs_take", {"seconds": HOUR}),
    ("01-03T12:00", "pause", {}),
    ("01-06T12:00", "unpause", {}),
    ("01-07T12:00", "trigger", {"logical_date": "2025-01-08T05:00Z"}),
    ("01-09T12:00", "runs_take", {"seconds": 60 * HOUR}),
    ("01-10T12:00", "runs_take", {"seconds": HOUR}),
    ("01-13T12:00", "runs_take", {"seconds": 1000 * HOUR}),
    ("01-15T12:00", "trigger", {}),
]

logging.disable()
events = [{"at": "2025-01-01T12:00Z", "do": "deploy", "source": SOURCE}]
events += ({"at": f"2025-{at}Z", "do": do, "dag_id": "stock", **rest} for at, do, rest in STORY)
serve.replay(serve.Database(), events, {}, [{"events": len(events), "now": "2025-01-17T12:00Z"}])
os._exit(0)
