"""The reader's stand-ins for what a DAG file imports. `lookup` maps a dotted name to one.

For Python and the date libraries: `standard`, `dates` and `zones`. For Airflow: `declarations`
(DAGs and tasks), `decorators` and `constructed` (timetables and assets), which only record what the
file wrote.
"""
