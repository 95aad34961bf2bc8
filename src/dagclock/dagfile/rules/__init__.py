"""What one version of Airflow makes of a DAG that the file has declared.

Start at `outcome.apply_rules`. It reads `periods` (dates and the zone), `schedules` and
`conditions` (assets), and keeps `notes` of what stands in the way. `dialects` has what differs
between the versions.
"""
