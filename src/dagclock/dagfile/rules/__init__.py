"""What one release of Airflow makes of a DAG that the file has declared.

Start at `outcome.apply_rules`. It reads `periods` (dates and the zone), `schedules`,
`conditions` (assets) and `tasks` (with their `settings` and `operators`),
 and keeps `notes` of what stands in the way. What differs between the
releases is in `Release.dag_rules`.
"""
